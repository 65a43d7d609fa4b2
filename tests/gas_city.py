"""Gas City sessions for the tests."""

from tests.transcript import Transcript


def agent(folder, number, name="gastown.mayor", cwd="/srv/town/.gc/agents/mayor", **rest):
    """Its first prompt is 260 bytes, so 100 tokens."""
    beacon = f"[town] {name} • 2026-09-10T09:00:00\n\n"
    return Transcript(folder, number, cwd, **rest).say(beacon + "x" * (260 - len(beacon.encode())))


def polecat(folder, number, bead, **rest):
    session = agent(folder, number, "app/gastown.polecat-1", "/srv/town/.gc/worktrees/app/polecats/nux", **rest)
    return session.bash(f"bd update {bead} --claim").edit("a.py").bash(f"bd close {bead}")
