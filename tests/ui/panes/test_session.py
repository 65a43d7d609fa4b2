"""The Session pane: why was this one expensive?"""

import re
from datetime import timedelta

import pytest

from harbour_tui.ui.screenshot import as_svg
from tests.analysis.session.test_stretches import eventful, fail
from tests.transcript import START, Transcript
from tests.ui.driving import opened, snapshot_of
from tests.ui.test_screens import Svg

LATER = START + timedelta(days=2)
LOOKS = [("dark", 80, 24), ("light", 80, 24), ("no-color", 80, 24), ("dark", 160, 48)]


@pytest.fixture
def overnight(tmp_path):
    """Six beats. On opus a million tokens cost $6.25 to write to the cache, $0.50 to read and $25 to put out."""
    session = Transcript(tmp_path, cwd="/home/user-a/app").say("Mend the parser")
    session.read_file("parser.py", input=0, write=160_000).edit("parser.py", input=0, read=160_000, output=20_000)
    for number in range(2, 6):
        session.say(f"Step {number}").edit(f"step{number}.py", input=0, read=160_000)
    session.wait(hours=19).say("Carry on").bash("pytest", input=0, write=160_000).save()
    return snapshot_of(tmp_path)


async def test_the_first_screen_says_what_it_cost_and_why_and_when_it_got_going(overnight):
    async with opened(overnight, LATER, size=(80, 24), pane="session") as operator:
        assert "user-a · Mend the parser" in operator.sees
        assert re.match(r"│ \$2\.90, with \$.* on system prompt and tools", operator.sees.splitlines()[3])
        assert "◆ first productive call, after $1.00" in operator.sees
        assert "┊19h ┊" in operator.sees
        assert "6" in operator.line_with("│ beat no.").split("┊")[-1]
        assert "11 Sep 04:00" in operator.line_with("10 Sep     09:00")
        lines = operator.sees.splitlines()
        top, bottom = lines.index(operator.line_with("◆")), lines.index(operator.line_with("│ beat no."))
        assert {line[lines[top].index("◆")] for line in lines[top + 1 : bottom + 1]} == {"┃"}


async def test_the_chart_has_one_colour_for_orientation_and_no_marks_to_look_up(overnight):
    async with opened(overnight, LATER, size=(160, 48), pane="session") as operator:
        assert operator.line_with(" work ").strip("╰─╯ ") == "░ orientation  █ work  ▒ cache rewrite"
        assert "1 cache rewrite, 19h idle, $0.92" in operator.line_with("Carry on")
        assert not set(operator.sees) & set("≠◇⇣↺")


async def test_beats_fold_and_a_jump_or_a_filter_looks_inside_them(overnight):
    async with opened(overnight, LATER, pane="session") as operator:
        listed = operator.app.focused
        assert listed.shown["spend"].to_list() == pytest.approx([1.58, 0.08, 0.08, 0.08, 0.08, 1])
        await operator.press("enter", "j")
        assert "parser.py" in operator.line_with("09:00  orientation")
        await operator.press("z")
        assert (listed.shown.height, operator.selected["beat"]) == (6, 1)
        await operator.press("p", "p", "p")
        assert listed.shown.filter(kind="call")["summary"].to_list() == ["step3.py"]
        await operator.press("slash", *"step", "enter")
        assert "$0.32" in operator.line_with("/step keeps")  # four beats and their calls, each counted once
        await operator.press("escape", "slash", *"step5", "enter")
        assert operator.selected["summary"] == "step5.py"
        await operator.press("escape")
        assert (operator.selected["summary"], listed.shown.height) == ("step5.py", 7)
        await operator.press("F")
        assert (operator.selected["summary"], "following" in operator.sees) == ("pytest", True)


async def test_w_goes_through_every_cause_in_the_order_of_its_cost(overnight):
    async with opened(overnight, LATER, pane="session") as operator:
        for rank, cause, kind in (
            ("Largest cost", "system prompt", "call"),
            ("Cost 2 of", "re-caching its context after a pause", "rewrite"),
            ("Cost 3 of", "writing replies", "call"),
        ):
            await operator.press("w")
            assert (cause in operator.line_with(rank), operator.selected["kind"]) == (True, kind)


async def test_esc_after_a_jump_goes_back_to_the_row_and_only_then_leaves(overnight):
    async with opened(overnight, LATER, size=(80, 24)) as operator:
        await operator.press("4", "j", "w", "w", "dollar_sign", "escape")
        assert (operator.app.pane.id, operator.selected["beat"], operator.app.focused.shown.height) == ("session", 2, 6)
        assert "Cost 2 of" not in operator.sees
        await operator.press("escape")
        assert operator.app.pane.id == "live"


async def test_esc_from_the_conversation_comes_back_to_where_a_jump_led(overnight):
    async with opened(overnight, LATER, pane="session") as operator:
        await operator.press("w", "w")
        left = operator.selected["key"]
        await operator.press("v", "escape")
        assert (operator.app.focused.id, operator.selected["key"]) == ("steps", left)


async def test_drill_into_an_expensive_session(demo):
    async with opened(demo) as operator:
        await operator.press("3", "slash", *"impl", "enter", "enter")
        assert operator.selected["session"].startswith("29bc9bd9")
        await operator.press("enter")
        assert "%) on re-sending npm run test:verbose" in operator.sees
        await operator.press("p")
        assert (operator.selected["call_class"], operator.selected["turn"]) == ("edit", 8)
        await operator.press("w", "enter")
        await operator.until("command: npm run test:verbose")
        assert "Exit code 1" in operator.sees
        await operator.press("escape", "escape", "escape")
        assert "3 sessions · implementation" in operator.sees


@pytest.mark.parametrize(("look", "width", "height"), LOOKS)
async def test_picture(demo, snapshot, monkeypatch, look, width, height):
    if look == "no-color":
        monkeypatch.setenv("NO_COLOR", "1")
    async with opened(demo, size=(width, height), query={"session": "e89b7f91"}, theme=look) as operator:
        await operator.press("4", "p")
        assert as_svg(operator.app) == snapshot(extension_class=Svg)


async def test_a_long_beat_opens_on_its_stretches_which_fold_like_beats(tmp_path):
    eventful(tmp_path)
    async with opened(snapshot_of(tmp_path), LATER, pane="session") as operator:
        listed = operator.app.focused
        assert "to-do “Mend delete”" in operator.line_with("Top spend")
        assert "saying “ok”" in operator.line_with("Ended")
        assert "1 commit, 1 PR · last PR “Mend delete”" in operator.line_with("Outcome")
        assert set(listed.shown["kind"]) == {"beat", "stretch", "compaction"}
        total, rows = listed.shown["beat_spend"][0], listed.shown.height
        await operator.press("j", "j", "j", "enter", "j")
        assert (operator.selected["summary"], listed.shown.height) == ("make up", rows + 3)
        assert listed.shown["spend"].sum() == pytest.approx(total)
        await operator.press("z")
        assert (operator.selected["summary"], listed.shown.height) == ("make up failed 2 times, then passed", rows)
        await operator.press("p")
        assert operator.selected["summary"] == "a.py"
        await operator.press("z", "z")
        assert listed.shown.filter(kind="call").height == 19


async def test_a_session_that_gave_up_says_so_in_place_of_its_productive_call(tmp_path):
    fail(Transcript(tmp_path).say("Migrate").read_file("README.md"), "sh migrate.sh", 14).reply().save()
    async with opened(snapshot_of(tmp_path), LATER, size=(80, 24), pane="session") as operator:
        assert "no such table" in operator.line_with("Gave up    ✗ sh migrate.sh failed 14 times")
        assert "first productive call" not in operator.sees
        assert "╳" * 40 in operator.line_with("max ")
