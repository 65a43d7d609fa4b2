"""The fewest tokens that an option or setting can mean. Anything less is taken for a count with its k left off."""

LEAST_WINDOW = 1_000  # for a whole window, a start-up or a budget
LEAST_PART = 100  # for one result, or a cut


def lacks_thousands(tokens: float, least: int) -> bool:
    return 0 < tokens < least
