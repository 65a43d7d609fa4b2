"""What the top of the Session pane says, and where its keys lead."""

from datetime import timedelta

import pytest

from harbour_tui.full_text.last_words import closing_line
from tests.analysis.spend.test_failures import MISSING, REFUSAL
from tests.transcript import START, Transcript
from tests.ui.driving import opened, snapshot_of
from tests.ui.panes.test_conversation import LATER, reading, search, words

pytestmark = pytest.mark.usefixtures("no_waiting_for_an_idle_processor")


async def test_it_ends_in_its_last_words_with_what_is_not_committed(tmp_path):
    session = Transcript(tmp_path).say("Go").edit("a.py").bash("git commit -m 'Mend a'", "[main 1a2b3c4] Mend a")
    session.edit("b.py").reply(words("All tests pass.\n\nThat is all. **Ready to commit these changes?**")).save()
    before = snapshot_of(tmp_path)
    async with reading(tmp_path) as operator:
        assert "asking “Ready to commit these changes?”" in operator.line_with("Ended")
        assert "edits not committed · 1 commit" in operator.sees
    session.path.unlink()
    async with opened(before, LATER, size=(80, 24), pane="session") as operator:
        assert "with a reply" in operator.line_with("Ended")
        assert "edits not committed · 1 commit" in operator.line_with("Outcome")


@pytest.mark.parametrize(
    ("reply", "closing"),
    [
        ("Done.\n\nWhich one?\n1. Keep it\n2. Drop `it`", "Which one?"),
        ("Run this:\n```sh\nmake\n```", "Run this:"),
        ("## Summary\n- Mended a\n- **WARNING**: b is left\n\n| a | b |\n---", "WARNING: b is left"),
        ("```\nonly code\n```", ""),
    ],
)
def test_the_closing_line_is_prose(tmp_path, reply, closing):
    session = Transcript(tmp_path).say("Go").reply(words(reply)).save()
    assert closing_line("claude-code", str(session.path)) == closing


@pytest.mark.parametrize(
    ("line", "ending"),
    [
        ({"type": "progress", "data": {"type": "hook_progress", "hookEvent": "Stop"}}, "with a reply"),
        ({"type": "system", "subtype": "stop_hook_summary"}, "with a reply"),
        ({"type": "progress", "data": {"type": "hook_progress", "hookEvent": "PostToolUse"}}, "in mid-work"),
    ],
)
async def test_a_stop_hook_shows_that_the_reply_was_finished(tmp_path, line, ending):
    session = Transcript(tmp_path).say("Go").bash("ls").reply([{"type": "thinking", "thinking": "Hm"}], stop=None)
    session.line(**line).save()
    async with reading(tmp_path) as operator:
        assert ending in operator.line_with("Ended")


async def test_a_search_after_why_says_that_it_found_nothing(tmp_path):
    Transcript(tmp_path).say("Go").bash("ls", output=9_000).reply().save()
    async with reading(tmp_path) as operator:
        await operator.press("v", "w")
        assert "Largest cost" in operator.sees
        await search(operator, "zebra")
        assert "/zebra not found" in operator.sees
        await operator.press("n")
        await operator.until("is not in this conversation")


async def test_a_call_opens_at_the_match_in_its_hidden_part(tmp_path):
    output = "\n".join("the needle" if number == 150 else f"row {number}." for number in range(300))
    Transcript(tmp_path).say("Go").bash("make", output).reply().save()
    async with reading(tmp_path) as operator:
        await operator.press("v")
        await search(operator, "NEEDLE")
        await operator.press("enter")
        await operator.until("y copy")
        assert "the needle" in operator.sees and "row 149." in operator.sees


async def test_words_typed_in_mid_turn_are_the_persons_and_only_a_refusal_is_refused(tmp_path):
    session = Transcript(tmp_path).say("Go").read_file("a.py", MISSING.format(""), error=True)
    session.bash("rm b", REFUSAL, error=True)
    for said in ("and the other one?", "Tool loaded."):
        session.bash("ls", "c").lines[-1]["message"]["content"] += words(said)
    session.reply().save()
    async with reading(tmp_path, (120, 60)) as operator:
        assert "1 beat " in operator.sees
        await operator.press("v")
        lines = operator.sees.splitlines()
        assert "you " in lines[lines.index(operator.line_with("and the other one?")) - 1]
        assert "notice" in lines[lines.index(operator.line_with("Tool loaded.")) - 1]
        assert "a.py · failed" in operator.sees and operator.sees.count("refused") == 1


async def test_the_top_turn_is_the_charts_and_a_launch_costs_its_subagent_too(tmp_path):
    session = Transcript(tmp_path).say("Go")
    for _ in range(100):
        session.bash("ls", input=200_000)
    session.call("Task", {"description": "Review"}, None, input=20_000)
    session.subagent("a1").say("Review it").bash("ls", input=200_000).reply(input=200_000).save()
    session.wait(seconds=30).result("Fine", agent="a1").bash("ls", input=200_000).reply().save()
    async with reading(tmp_path, (120, 40)) as operator:
        assert " turns with its 1 subagent " in operator.sees and "max $2.10" in operator.sees
        await operator.press("dollar_sign")
        assert operator.selected["tool"] == "Task"
        assert "$2.10" in operator.line_with("Review · with subagent")
        assert "$2.10 with subagents" in operator.sees
        await operator.press("slash", *"Review", "enter")
        assert "$0.10" in operator.line_with("Review · subagent $2.00")


async def test_a_beat_whose_prompt_says_nothing_is_named_by_its_work(tmp_path):
    session = Transcript(tmp_path).say("Which of these should we do first?").reply()
    session.say("1").edit("a.py", input=90_000).edit("a.py").edit("b.py").reply()
    session.say("yes").bash("git commit -m 'Mend a'", "[main 1a2b3c4] Mend a").reply().save()
    async with reading(tmp_path, (120, 50)) as operator:
        assert "beat 2, the most expensive: edited a.py and 1 more file" in operator.line_with("Top spend")
        assert "yes · commit “Mend a”" in operator.sees


@pytest.mark.parametrize("minutes", [1, 180])
async def test_the_footer_offers_only_what_can_be_done(tmp_path, minutes):
    Transcript(tmp_path).say("Go").reply().save()
    now = START + timedelta(minutes=minutes)
    async with opened(snapshot_of(tmp_path), now, size=(250, 30), pane="session") as operator:
        assert ("o go to it" in operator.sees) == (minutes == 1)
        assert "t range" in operator.sees and "[ earlier" not in operator.sees
