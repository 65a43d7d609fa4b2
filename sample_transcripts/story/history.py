"""What became of the sessions' commits: the two repos' histories, as they stand when the story ends."""

from collections.abc import Sequence

from .buoy_ingest import BEADS, BUOY_INGEST
from .pilot import CHORES
from .tidewatch import TIDEWATCH
from .tools.agent import Agent
from .tools.clock import monday, tuesday
from .tools.graph import Graph
from .tools.transcript import Transcript

_MERGED_CHORES = (11, 12, 13, 14, 15, 16, 17, 20)


def graphs(sessions: Sequence[Transcript]) -> list[Graph]:
    pushed = [push for session in sessions if isinstance(session, Agent) for push in session.pushed]
    tidewatch, buoys = Graph(TIDEWATCH, pushed), Graph(BUOY_INGEST, pushed)

    search, margin = TIDEWATCH.merges
    tidewatch.squash(search.at, "tide-38-search", search.subject)
    tidewatch.squash(margin.at, "tide-41-ease-margin", margin.subject)
    tidewatch.merge(tuesday("15:05"), "docs/architecture", pull=65)
    tidewatch.release(tuesday("15:59:59"), "1.8.2", "1.8.3")  # Work that is newer than every commit would be unknown.

    buoys.merge(monday("17:30"), "fix/double-spike", pull=18)
    for bead, (_, _, at) in BEADS.items():
        buoys.merge(at + 900, f"polecat/{bead}")
    for number in _MERGED_CHORES:
        buoys.merge(tuesday("12:10") + 60 * number, f"buoy-{number}", pull=number + 10)
    buoys.revert(tuesday("14:40"), f"BUOY-15: {CHORES[4][0]}")
    return [tidewatch, buoys]
