"""Words are true of the figures beside them, and a thing has one name wherever it shows."""

from datetime import timedelta

from tests.transcript import START, Transcript
from tests.ui.driving import opened, snapshot_of

PLAN = "Implement the following plan: # Tidy the till"


def session(folder, number, branch):
    return Transcript(folder, number, "/home/ann/app", branch, START + timedelta(minutes=number)).say(PLAN)


async def test_a_branch_and_a_plan_have_one_name_and_rereads_with_no_ticket_are_of_the_repo(tmp_path, cli):
    for number, branch in enumerate(["ann/till", "main", "main"]):
        session(tmp_path, number, branch).read_file("a.py", "x" * 26_000).reply().save()
    assert "app@ann/till" in cli("summary", tmp_path).out
    assert "Implement" not in cli("report", "sessions", tmp_path).out
    async with opened(snapshot_of(tmp_path), START + timedelta(hours=2), pane="tickets") as operator:
        assert "app@ann/till" in operator.sees
        assert "$0.06" in operator.line_with("on re-reads")
        await operator.press("enter")
        assert "Tidy the till" in operator.sees and "Implement" not in operator.sees


async def test_a_session_exported_without_text_goes_by_its_ticket_and_waits_for_nobody(tmp_path, cli):
    session(tmp_path / "own", 1, "ENT-7-till").reply().save()
    cli("export", tmp_path / "team", tmp_path / "own", "--no-text")
    async with opened(snapshot_of(tmp_path / "team"), START + timedelta(minutes=9)) as operator:
        assert "ENT-7 00000001" in operator.sees
        assert not any(words in operator.sees for words in ("waiting", "†", "(no text)"))
        await operator.press("4")
        assert "from another machine" in operator.sees and "gone" not in operator.sees


def test_a_grouped_report_speaks_of_its_own_grouping(cli):
    assert "--by target" not in cli("report", "levers", "--demo", "--by", "target").out
    assert "no quota readings" not in cli("report", "quota", "--demo", "--by", "session").err
