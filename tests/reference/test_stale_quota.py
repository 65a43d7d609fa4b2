from pathlib import Path

from tests.host.given import NOW, line

INPUT = Path(__file__).with_name("agent_faults") / "statusline-stale-quota"


def test_an_idle_sessions_line_shows_the_windows_highest_reading():
    """The second session was last told 21%, but the first has since been told 58%."""
    rows = [row.split("\t") for row in (INPUT / "readings.tsv").read_text().splitlines()]
    shown = [
        line(
            {
                "session_id": session,
                "transcript_path": str(INPUT / f"{session}.jsonl"),
                "rate_limits": {limit: {"used_percentage": int(used), "resets_at": NOW + int(left)}},
            }
        )
        for session, limit, used, left in rows
    ]
    assert ["5h 58% used" in one for one in shown] == [True, True]
