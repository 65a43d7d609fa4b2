"""What do we pay to carry? On opus, 10,000 tokens are $0.0625 to write to the cache, and $0.005 to read."""

from datetime import timedelta

import pytest

from harbour_tui.settings.model import Settings
from harbour_tui.ui.screenshot import as_svg
from tests.transcript import OPUS, START, Transcript
from tests.ui.driving import opened, snapshot_of
from tests.ui.test_screens import Svg

LATER, RESULT, SMALL = START + timedelta(hours=3), "x" * 26_000, (80, 24)


@pytest.fixture
def team(tmp_path):
    first = Transcript(tmp_path, 1, "/home/user-a/app")
    first.call("Grep", {"pattern": "def login"}, RESULT * 2, input=0, write=40_000)
    first.read_file("a.py", RESULT, input=0, read=40_000, write=20_000)
    first.reply(input=0, read=60_000, write=10_000).save()
    second = Transcript(tmp_path, 2, "/home/user-b/app")
    second.call("Grep", {"pattern": "TODO"}, RESULT, input=0, write=20_000)
    second.reply(input=0, read=20_000, write=10_000).reply(input=0, read=30_000).save()
    return snapshot_of(tmp_path)


@pytest.mark.parametrize(
    ("models", "setting", "told"),
    [([OPUS], None, "2.6"), ([OPUS, "gpt-5.5"], None, "2.6 or 3.8"), ([OPUS, "gpt-5.5"], 3.25, "3.25")],
)
async def test_it_gives_the_bytes_a_token_that_its_sizes_use(tmp_path, models, setting, told):
    for number, model in enumerate(models):
        session = Transcript(tmp_path, number).read_file("a.py", RESULT, input=50_000, model=model)
        session.reply(input=58_000, model=model).save()
    snapshot = snapshot_of(tmp_path, Settings(bytes_per_token=setting))
    async with opened(snapshot, LATER, (200, 40), pane="context") as operator:
        assert f"estimated at {told} bytes a token" in operator.sees


def words(operator, text):
    return operator.line_with(text).replace("│", " ").replace("■", "").replace("▪", "").split()


async def test_it_opens_on_the_most_expensive_items_and_what_is_known_of_the_largest(team):
    async with opened(team, LATER, SMALL, pane="context") as operator:
        assert operator.app.focused.shown["key"].to_list() == ["system prompt and tools", "Grep", "app:a.py"]
        assert "$0.70 of $0.70 went on carried context · most on start-up" in operator.sees.splitlines()[2]
        assert words(operator, "Grep") == ["Grep", "$0.20", "search", "15k", "2"]
        assert operator.sees.count("╭") == 1
        assert "The transcripts give its size, 30k tokens, but not what it is made of." in operator.sees
        await operator.press("enter")
        assert words(operator, "user-a")[:3] == ["user-a", "$0.29", "40k"]
        await operator.press("m", "m")
        assert "250k tokens of carried context" in operator.sees


async def test_an_item_opens_into_its_parts_and_a_part_into_its_call(team):
    async with opened(team, LATER, SMALL, pane="context") as operator:
        await operator.press("down", "enter", "down")
        assert "Grep · $0.20 · by pattern" in operator.sees
        assert "Most expensive" not in operator.sees
        await operator.press("enter")
        assert (operator.app.pane.id, operator.selected["summary"]) == ("session", "TODO")
        await operator.press("escape")
        assert operator.selected["name"] == "TODO"
        await operator.press("escape")
        assert operator.selected["key"] == "Grep"


async def test_a_block_lists_its_items_and_a_group_narrows_the_scope(team):
    async with opened(team, LATER, SMALL, pane="context") as operator:
        await operator.press("v", "down", "down", "enter")
        assert operator.app.focused.shown["key"].to_list() == ["Grep"]
        await operator.press("g", "down", "enter")
        assert operator.app.view.query.person == "user-b"
        assert "$0.21 of $0.21 went on carried" in operator.sees
        await operator.press("%")
        assert "sized by growth" in operator.sees


@pytest.mark.parametrize(
    ("kind", "name"),
    [("agent_listing_delta", "list of subagent types"), ("moon_listing_delta", "agent's note: moon list")],
)
async def test_what_the_agent_adds_has_a_plain_name_that_the_filter_finds(tmp_path, kind, name):
    session = Transcript(tmp_path).say("Go").reply(input=20_000)
    session.attach(kind, content=RESULT).reply(input=30_000).save()
    async with opened(snapshot_of(tmp_path), LATER, SMALL, pane="context") as operator:
        await operator.press("slash", *"list", "enter")
        assert f"│ {name} " in operator.sees and "delta" not in operator.sees


async def test_the_smallest_cost_is_not_cut(tmp_path):
    session = Transcript(tmp_path).read_file("a.py", RESULT, input=20_000).read_file("b.py", "x", input=30_000)
    session.reply(input=30_001).save()
    async with opened(snapshot_of(tmp_path), LATER, SMALL, pane="context") as operator:
        assert "<$0.001" in operator.line_with("b.py")


@pytest.mark.parametrize("look", ["dark", "light", "no-colour"])
async def test_picture(team, snapshot, monkeypatch, look):
    if look == "no-colour":
        monkeypatch.setenv("NO_COLOR", "1")
    async with opened(team, LATER, SMALL, theme=look) as operator:
        await operator.press("5", "down")
        assert as_svg(operator.app) == snapshot(extension_class=Svg)
