"""The productive call, and the phases around it. A turn is 100 units unless it says otherwise."""

import pytest

from tests.reading import phases, read
from tests.transcript import PROXY, Harbour, Transcript

CALLS = {
    "repo-edit": "echo x > a.js",
    "scratch-edit": "echo x > /tmp/a.js",
    "run": "npm test",
    "note": f"curl {PROXY}/comments/LIN-1 -d x",
    "report": f"curl {PROXY}/comments/LIN-1 -d @report.json",
    "gh": "gh pr merge",
    "git": "git push",
    "dispatch": f"curl -X POST {PROXY}/dispatch",
    "compute": "node -e 1",
    "read": "cat a.js",
}


@pytest.mark.parametrize(
    ("kind", "productive"),
    [
        ("implementation", "repo-edit"),
        ("plan", "repo-edit scratch-edit report"),
        ("plan-review", "repo-edit scratch-edit run report gh"),
        ("review", "repo-edit scratch-edit run report gh"),
        ("close-out", "repo-edit run report gh git"),
        ("research", "repo-edit scratch-edit run"),
        ("autopilot", "note report gh git dispatch"),
        ("triage", "repo-edit scratch-edit run report gh git dispatch"),
    ],
)
def test_each_roles_own_output(tmp_path, kind, productive):
    t = Harbour(tmp_path).launch(kind)
    for command in CALLS.values():
        t.task(kind).bash(command)
    later = read(t).beats[1:]
    assert [name for name, beat in zip(CALLS, later, strict=True) if beat.productive] == productive.split()


@pytest.mark.parametrize(
    ("command", "result", "error", "productive"),
    [
        ("npm test", "Exit code 1", True, True),
        ("npm test", "The user doesn't want to proceed with this tool use.", True, False),
        ("git push", "Exit code 1", True, False),
        (CALLS["report"], "Writes need the header X-Harbour-Intent: write", False, False),
        ("git push", None, False, True),
    ],
)
def test_a_call_that_failed_is_not_productive_unless_it_ran(tmp_path, command, result, error, productive):
    assert (
        read(Harbour(tmp_path).launch("close-out").bash(command, result, error=error)).beats[0].productive == productive
    )


def test_a_call_that_failed_read_and_wrote_nothing(tmp_path):
    t = Transcript(tmp_path).say("Go").read_file("a.py", error=True).bash("git show main:a.py", error=True)
    facts = read(t.edit("a.py", error=True))
    assert (facts.touches, [call.block for call in facts.calls]) == ([], ["other", "other", "edits"])


def test_every_phase_and_the_range(tmp_path, report):
    t = Harbour(tmp_path).say("# LIN-1 · implementation\n\nSummarise this project briefly").read_file("README.md")
    t.task("implementation").bash("git log")  # briefing 200
    t.bash("ls").bash("npm test").call("Agent", {}, None)  # finding 300
    t.subagent("a").reply(input=50).save()
    t.wait(minutes=10).result("", agent="a").edit("a.js").reply(input=650)  # work 750
    t.task("implementation", input=400).edit("b.js")  # reorientation 400, work 100
    t.task("wake").save()  # quiet 100
    row = report("orientation")["implementation"]
    expected = {"bootstrap": 5, "briefing": 10, "finding": 15, "reorientation": 20, "work": 42.5, "quiet": 5}
    expected |= {"subagents": 2.5, "lower": 15, "upper": 50}
    assert {name: row[f"{name}_pct"] for name in expected} == pytest.approx(expected)
    # The edit is on line 15, and the wait before line 14 is not active.
    assert (row["median_calls"], row["median_minutes"]) == (6, pytest.approx(13 / 60))


def test_a_groups_share_is_pooled_and_its_median_interpolates(tmp_path, report):
    Transcript(tmp_path, 1).say("Go").read_file("a").edit("a").save()
    Transcript(tmp_path, 2).say("Go").read_file("a").read_file("b").edit("a", input=600).save()
    Transcript(tmp_path, 3).say("Go").reply(input=1000).save()
    row = report("orientation")["all"]
    assert (row["upper_pct"], row["median_calls"]) == (pytest.approx(15), 1.5)


def test_the_turn_that_both_reads_and_edits_is_work(tmp_path):
    uses = [{"type": "tool_use", "id": tool, "name": tool, "input": {"file_path": "a"}} for tool in ("Read", "Edit")]
    facts = read(Transcript(tmp_path).say("Go").reply().reply(uses))
    assert (phases(facts), facts.sessions[0].calls_to_productive) == (["briefing", "work"], 1)


def test_a_subagents_edit_makes_its_launch_productive_however_deep(tmp_path):
    t = Transcript(tmp_path).say("Go").call("Agent", {}, agent="reader").call("Agent", {}, agent="lead").reply()
    reader, lead = t.subagent("reader").read_file("a"), t.subagent("lead").call("Agent", {}, agent="writer")
    facts = read(t, reader, lead, lead.subagent("writer").edit("a"))
    assert [call.agent for call in facts.calls if call.productive] == ["lead"]
    assert phases(facts) == ["briefing", "work", "work", "subagents", "subagents", "subagents"]


def test_a_subagent_that_is_still_running_is_matched_to_its_launch_by_time(tmp_path):
    t = Transcript(tmp_path).say("Go").call("Agent", {}, None)
    assert phases(read(t, t.subagent("a").edit("a"))) == ["work", "subagents"]
