"""The Orientation pane: who is slow to get going, what does it cost, and on what?"""

import re

import pytest

from harbour_tui.ui.screenshot import as_svg
from tests.transcript import Transcript
from tests.ui.driving import opened, snapshot_of
from tests.ui.panes.test_session import LATER, LOOKS
from tests.ui.test_screens import Svg


def work(folder, number, person, reading, editing, **usage):
    """On opus 200,000 input tokens cost $1."""
    session = Transcript(folder, number, cwd=f"/home/{person}/app").say("Mend it").bash("ls", input=0, **usage)
    return session.read_file(f"{person}.py", input=reading, **usage).edit("a.py", input=editing, **usage).save()


async def test_it_says_who_spends_most_before_a_productive_call_and_on_which_files(tmp_path):
    work(tmp_path, 1, "user-a", 20_000, 180_000)
    work(tmp_path, 2, "user-b", 40_000, 0)
    slowest = work(tmp_path, 3, "user-b", 60_000, 0)
    async with opened(snapshot_of(tmp_path), LATER, size=(80, 24), pane="orientation") as operator:
        assert "$0.60 (40% of spend) went on orientation · user-b spent most, $0.50" in operator.sees.splitlines()[2]
        cells = operator.line_with("user-b.py").split()
        assert (cells[1], cells[-4:-1]) == ("$0.50", ["2", "of", "2"])
        await operator.press("j")
        assert "$0.10" in operator.line_with("user-a.py")
        await operator.press("k", "tab", "enter")
        assert (operator.app.pane.subject.key, operator.selected["summary"]) == (slowest.id, "user-b.py")
        await operator.press("escape", "g")
        assert "By week" in operator.sees
        assert "│ all " not in operator.sees


async def test_the_first_prompts_part_is_apart_from_the_later_ones(tmp_path):
    session = work(tmp_path, 1, "user-a", 20_000, 0).say("And this")
    session.read_file("b.py", input=60_000).edit("b.py", input=0).save()
    async with opened(snapshot_of(tmp_path), LATER, size=(120, 24), pane="orientation") as operator:
        assert "before a prompt's first productive call" in operator.sees
        assert re.findall(r"\$[\d.]+", operator.line_with("│ 2026-")) == ["$0.40", "$0.10", "$0.30"]


async def test_a_model_with_no_price_is_never_free(tmp_path):
    work(tmp_path, 1, "user-a", 20_000, 0, model="unheard-of")
    async with opened(snapshot_of(tmp_path), LATER, pane="orientation", measure="cost") as operator:
        assert "unpriced" in operator.line_with("user-a.py")
        assert "$0" not in operator.sees


async def test_the_legend_is_whole_at_80_columns(demo):
    async with opened(demo, size=(80, 24), pane="orientation") as operator:
        assert "▩ warm-up ▦ reading the task ▣ finding files ▨ orienting again" in operator.sees


@pytest.mark.parametrize(("look", "width", "height"), LOOKS)
async def test_picture(demo, snapshot, monkeypatch, look, width, height):
    if look == "no-color":
        monkeypatch.setenv("NO_COLOR", "1")
    async with opened(demo, size=(width, height), theme=look) as operator:
        await operator.press("3", "j")
        assert as_svg(operator.app) == snapshot(extension_class=Svg)
