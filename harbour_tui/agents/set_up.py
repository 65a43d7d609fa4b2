"""What is known of how an agent is set up, so that advice can fit it. It is held in memory only, and never shown."""

from collections.abc import Mapping
from typing import NamedTuple


class SetUp(NamedTuple):
    """An empty one stands for a machine that cannot be seen."""

    folder: str | None = None  # of the user's own settings, as they would type it
    roots: tuple[str, ...] = ()  # the sessions below these ran with it
    variables: Mapping[str, str] = {}  # of the environment, that bear on advice
    files: Mapping[str, str] = {}  # settings and instructions, by path
    has_checkout: bool = False  # else the files leave out the repo's
