"""What an item is made of. A result of 2,600 bytes is 1,000 tokens: $0.00625 to write on opus, and $0.0005 to read."""

from zoneinfo import ZoneInfo

from pytest import approx

from harbour_tui.analysis.context.base import BASE_ITEM
from harbour_tui.analysis.context.items import pooled_items
from harbour_tui.analysis.context.parts import item_parts
from harbour_tui.analysis.context.sums import carried_sums
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.engine.inputs import Inputs
from harbour_tui.engine.loader import load
from harbour_tui.settings.model import Settings
from harbour_tui.settings.query import Query
from tests.transcript import START, Transcript

RESULT, WRITE, READ = "x" * 2600, 0.00625, 0.0005


def opened(folder):
    """Each item's row and its parts, by its key."""
    dataset = load(Inputs((folder,)), Settings()).dataset
    selection = Selection.of(dataset, Query(START, ZoneInfo("UTC")))
    sums, _, fits = carried_sums(selection)
    items = pooled_items(sums).to_dicts()
    return {item["key"]: (item, item_parts(selection, fits, item["block"], item["item"])) for item in items}


def test_a_search_opens_into_patterns_a_command_into_runs_and_a_file_into_reads(tmp_path):
    session = Transcript(tmp_path).say("Go").read_file("a.py", RESULT)
    session.call("Read", {"file_path": "/srv/app/a.py", "offset": 5, "limit": 10}, RESULT)
    session.bash("pytest -q", RESULT).bash("pytest -q", RESULT)
    for pattern in ("once", "twice", "twice"):
        session.call("Grep", {"pattern": pattern}, RESULT)
    session.reply(output=5).reply(input=50_000).save()  # a window with room for all of them
    items = opened(tmp_path)
    assert [(items[key][1].by, items[key][1].rows.height) for key in ("Grep", "pytest", "app:a.py")] == [
        ("pattern", 2),
        ("run", 2),
        ("read", 2),
    ]
    assert items["Grep"][1].rows.select("name", "instances", "each", "cost").rows() == [
        ("twice", 2, approx(1000), approx(2 * WRITE + 3 * READ)),
        ("once", 1, approx(1000), approx(WRITE + 3 * READ)),
    ]
    assert items["app:a.py"][1].rows["name"].to_list() == ["whole file", "lines 5-14"]
    for item, parts in items.values():
        assert (parts.rows["cost"].sum(), parts.rows["instances"].sum()) == approx((item["cost"], item["instances"]))


def test_a_base_whose_parts_are_unknown_opens_into_its_size_by_person(tmp_path):
    for number, (person, size) in enumerate((("user-a", 20_000), ("user-a", 30_000), ("user-b", 90_000)), 1):
        Transcript(tmp_path, number, f"/home/{person}/app").reply(input=size).save()
    parts = opened(tmp_path)[BASE_ITEM][1]
    assert parts.by == "person"
    assert parts.rows.select("name", "each", "instances").rows() == [("user-b", 90_000, 1), ("user-a", 25_000, 2)]
