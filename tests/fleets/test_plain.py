"""Sessions of no fleet: beats, tickets and repos."""

import pytest

from tests.reading import phases, read
from tests.transcript import Transcript


@pytest.mark.parametrize(
    ("branch", "prompt", "ticket"),
    [
        ("me/ABC-12-fix", "See XYZ-3", "ABC-12"),
        ("main", "Read UTF-8 and SHA-256 for XYZ-3.", "XYZ-3"),
        ("fix", "Also log a todo for LOW-01", "app@fix"),
        ("fix", "Leave LOW-01, and work on ticket XYZ-3", "XYZ-3"),
        ("fix", "Next, XYZ-3", "XYZ-3"),
        ("fix", "XYZ-3: the total is off", "XYZ-3"),
        ("fix", "Implement the following plan:\n\n# XYZ-3: Totals", "XYZ-3"),
        ("main", 'Why does this fail?\n{"order": "ORD-1001"}', "app"),
        ("fix", "compare to PR #343", "app@fix"),
        ("fix", "let's review PR #343", "app#343"),
        ("fix", "check gh issue 113", "app#113"),
        ("main", "Close #113", "app#113"),
        ("fix", "As in [Image #1], color: #333", "app@fix"),
        ("main", "We are #2 in the charts; see step #3", "app"),
        ("main", "Review PR #12", "app#12"),
        ("main", "See https://gitlab.com/acme/web/till/-/issues/9#note_1", "till#9"),
        ("main", "Do https://linear.app/acme/issue/ent-4/tidy", "ENT-4"),
        ("master", "Upgrade to GPT-4.1", "app"),
    ],
)
def test_ticket(tmp_path, branch, prompt, ticket):
    assert read(Transcript(tmp_path, branch=branch).say(prompt).reply()).sessions[0].ticket == ticket


@pytest.mark.parametrize(
    ("opening", "later", "ticket"),
    [
        ("Review my work", "can you fix issue 1", "app@tidy"),
        ("Review my work", "fix #2 and #3", "app@tidy"),
        ("Review my work", "now fix gh issue 1", "app#1"),
        ("Review my work", "now fix issue 113", "app#113"),
        ("Fix issue 1", "now fix issue 2", "app#2"),
    ],
)
def test_a_small_number_in_the_middle_of_other_work_is_an_item_of_a_list(tmp_path, opening, later, ticket):
    assert read(Transcript(tmp_path, branch="tidy").say(opening).reply().say(later).reply()).beats[1].ticket == ticket


@pytest.mark.parametrize(
    ("branch", "prompt", "ticket"),
    [
        ("other", "Tidy up", "app@tidy"),
        ("other", "Fix LOW-7", "LOW-01"),
        ("other", "It is like LOW-7", "LOW-01"),
        ("me/low-7-totals", "Tidy up", "LOW-01"),
    ],
)
def test_a_mentioned_id_is_a_ticket_only_if_its_key_is_seen_elsewhere(tmp_path, report, branch, prompt, ticket):
    Transcript(tmp_path, 1, branch=branch).say(prompt).reply().save()
    later = Transcript(tmp_path, 2, branch="tidy").wait(days=60).say("Also log a todo for LOW-01").reply().save()
    assert report("sessions")[later.id]["ticket"] == ticket
    assert list(report("usage", "--by", "ticket", "--since", "2026-11-01")) == [ticket, "all"]


@pytest.mark.parametrize(
    ("tool", "given", "calls"),
    [
        ("mcp__github__create_pull_request", {"title": "Tidy"}, 1),
        ("mcp__slack__slack_post_message", {"text": "Done"}, 1),
        ("Monitor", {"command": "pytest -q 2>&1 | grep --line-buffered FAILED"}, 1),
        ("Monitor", {"command": "tail -f server.log"}, None),
        ("mcp__github__list_pull_requests", {}, None),
    ],
)
def test_a_connector_that_writes_and_a_monitor_that_runs_tests_are_productive(tmp_path, tool, given, calls):
    facts = read(Transcript(tmp_path).say("Go").read_file("a.py").call(tool, given))
    assert facts.sessions[0].calls_to_productive == calls


def test_each_beat_has_its_own_ticket(tmp_path):
    t = Transcript(tmp_path).say("Fix ABC-1").read_file("a.py")
    t.branch = "tidy"
    facts = read(t.say("Tidy up").read_file("a.py"))
    assert [turn.ticket for turn in facts.turns] == [touch.ticket for touch in facts.touches] == ["ABC-1", "app@tidy"]
    assert facts.sessions[0].ticket == "ABC-1"


@pytest.mark.parametrize(
    ("text", "flags", "title"),
    [
        ("<ide_selection>x</ide_selection>\nWhy?", {}, "Why?"),
        ("<command-name>/review</command-name><command-args>12</command-args>", {}, "/review 12"),
        ([{"type": "image", "source": {"type": "base64", "data": "AAAA"}}], {}, "(an image)"),
        ("<command-name>/clear</command-name>", {}, None),
        ("[Request interrupted by user]", {}, None),
        ("<task-notification>done</task-notification>", {}, None),
        ("Stop hook feedback:\nGo on", {"isMeta": True}, None),
        ("A job ended", {"origin": {"kind": "task-notification"}}, None),
        ("Summary", {"isCompactSummary": True}, None),
    ],
)
def test_only_what_a_person_typed_starts_a_beat(tmp_path, text, flags, title):
    facts = read(Transcript(tmp_path).say("Go").reply().say(text, **flags).reply())
    assert [beat.title for beat in facts.beats] == ["Go", title][: 2 if title else 1]


def test_a_prompt_that_gets_no_turn_starts_no_beat(tmp_path):
    facts = read(Transcript(tmp_path).say("Oops").say("Go").reply().say("Unanswered"))
    assert [beat.title for beat in facts.beats] == ["Go"]


def test_a_scheduled_wake_up_starts_no_beat(tmp_path):
    t = Transcript(tmp_path).say("Go").reply().line(type="system", subtype="scheduled_task_fire").say("Check").reply()
    assert len(read(t).beats) == 1


def test_the_first_beat_is_the_first_that_changes_something(tmp_path):
    t = Transcript(tmp_path).say("Explain").read_file("a.py").say("Fix").reply().read_file("b.py").edit("b.py")
    facts = read(t.say("More").reply().bash("make"))
    assert phases(facts) == ["quiet", "briefing", "finding", "work", "reorientation", "work"]
    assert facts.sessions[0].calls_to_productive == 2


def test_writing_a_plan_or_a_memory_is_not_productive(tmp_path):
    t = Transcript(tmp_path, cwd="/home/me").say("Go").call("Write", {"file_path": "/home/me/.claude/plans/a.md"})
    facts = read(t.bash("echo x >> ~/.claude/CLAUDE.md").edit(".claude/worktrees/x/a.py"))
    assert phases(facts) == ["briefing", "briefing", "work"]


def test_the_checkout_is_the_first_folder_wherever_the_session_goes(tmp_path):
    t = Transcript(tmp_path).say("Go")
    t.cwd = "/srv/app/lib"
    facts = read(t.bash("cat a.py"))
    assert (facts.sessions[0].repo, facts.touches[0].thing) == ("app", "app:lib/a.py")
