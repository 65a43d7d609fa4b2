"""A change in words: what it saves, and the facts behind that."""

from harbour_tui.analysis.changes.applied import MEASURED, NOT_SEEN, SEEN, UNCLEAR, AppliedResult
from harbour_tui.analysis.changes.detection import MODEL, DetectedChange
from harbour_tui.analysis.stats.intervals import FEWEST_OBSERVATIONS
from harbour_tui.settings.query import Query
from harbour_tui.text.numbers import counted, dollar_change, dollars
from harbour_tui.ui.drawing.lines import Line, plain
from harbour_tui.ui.drawing.names import Row, moment


def saving_ink(saving: float | None) -> str:
    if not saving or abs(saving) < 0.005:
        return ""
    return "down" if saving > 0 else "up"


def saving_text(saving: float) -> str:
    if not saving_ink(saving):
        return "costs the same"
    return f"saves {dollars(saving)}" if saving > 0 else f"costs {dollars(-saving)} more"


def headline(change: DetectedChange | AppliedResult, row: Row) -> Line:
    """Returns what the change in this row of the list saves, or why that is not known."""
    what, saving = plain(f": {row['target']}, {row['change']}"), row["saving"]
    if saving is not None:
        return [(saving_text(saving).capitalize(), f"{saving_ink(saving)} bold"), (" per 1,000 turns", "bold"), *what]
    if isinstance(change, DetectedChange):
        return plain("Nothing changed for good" if change.alternates else "No price is known", "bold") + what
    unseen = "No such change is seen yet" if change.is_detectable else "The predicted saving has not come"
    return plain({NOT_SEEN: unseen, UNCLEAR: "No clear effect"}.get(change.verdict, "Too early to tell"), "bold") + what


def facts(change: DetectedChange | AppliedResult, query: Query) -> str:
    return " ".join(
        _detected_facts(change, query) if isinstance(change, DetectedChange) else _applied_facts(change, query)
    )


def _detected_facts(change: DetectedChange, query: Query) -> list[str]:
    if stale := change.stale:
        return [f"Version {stale.version} of the agent is still in use beside {stale.newest}. Update or remove it."]
    if change.alternates:
        return ["Sessions go back and forth between the two, as from two machines or two sets of settings."]
    since = sum(started >= change.at for started in change.sessions["started"])
    held = f"{change.new.height:,} of {since:,} sessions" if change.new.height < since else counted(since, "session")
    found = [f"It held in {held} from {moment(change.at, query)}. The figure is for the same work."]
    if change.commit:
        found.append(f"It came with commit {change.commit[:8]}.")
    if all(change.versions):
        found.append("The agent's version went from {} to {} with it.".format(*change.versions))
    if change.kind == MODEL:
        found.append("Another model may need more turns, or fewer.")
    return found


def _applied_facts(result: AppliedResult, query: Query) -> list[str]:
    found = [f"You marked it as applied at {moment(result.mark['at'], query)}."]
    if result.predicted:
        found.append(f"The prediction was that it {saving_text(result.predicted)} per 1,000 turns.")
    since = counted(result.sessions_since, "session")
    if result.verdict == SEEN:
        found.append(f"The change shows in the {since} since.")
    elif result.bounds:
        low, high = (dollar_change(-saving) for saving in reversed(result.bounds))
        found.append(f"Over the {since} since, the cost of 1,000 turns has moved by {low} to {high} (95% interval).")
    else:
        found.append(f"It takes {FEWEST_OBSERVATIONS} priced sessions on each side, and there are {since} since.")
    if result.verdict == MEASURED:
        found.append("Other causes may have had a part in that.")
    return found
