"""A result of 2,600 bytes is 1,000 tokens. On opus that is $0.00625 to write to the cache, and $0.0005 to read."""

from datetime import timedelta
from zoneinfo import ZoneInfo

from pytest import approx

from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.rereads.matrix import read_matrix
from harbour_tui.analysis.rereads.tickets import ticket_list
from harbour_tui.engine.inputs import Inputs
from harbour_tui.engine.loader import load
from harbour_tui.settings.model import Settings
from harbour_tui.settings.query import Query
from tests.transcript import HAIKU, START, Transcript

RESULT, WRITE, READ = "x" * 2600, 0.00625, 0.0005
QUERY = Query(START + timedelta(days=2), ZoneInfo("UTC"), "cost")


def session(folder, number, branch="ENT-1-login"):
    return Transcript(folder, number, branch=branch, start=START + timedelta(hours=number)).say("Go on")


def loaded(folder):
    return load(Inputs((folder,)), Settings()).dataset


def test_a_reread_is_written_once_and_read_by_each_later_turn_until_a_compaction(tmp_path, report):
    session(tmp_path, 1).read_file("a", RESULT).reply().reply().save()
    session(tmp_path, 2).read_file("a", RESULT).read_file("b", RESULT).reply().reply().compact().reply().save()
    assert report("tickets")["ENT-1"]["repeat_cost"] == approx(WRITE + 2 * READ)
    for by in ("role", "repo", "kind"):
        assert [row["repeat_cost"] for row in report("rereads", "--by", by).values()] == approx([WRITE + 2 * READ] * 2)


def test_a_subagents_reread_is_carried_by_its_own_turns_at_its_own_price(tmp_path, report):
    session(tmp_path, 1).read_file("a", RESULT).save()
    main = session(tmp_path, 2).reply()
    main.subagent("x").read_file("a", RESULT, model=HAIKU).reply(model=HAIKU).reply(model=HAIKU).save()
    main.wait(minutes=1).reply().reply().reply().save()
    assert report("tickets")["ENT-1"]["repeat_cost"] == approx((WRITE + READ) / 5)


def test_a_range_counts_what_its_own_turns_paid(tmp_path, report):
    session(tmp_path, 1).read_file("a", RESULT).save()
    session(tmp_path, 2).read_file("a", RESULT).reply().wait(days=1).reply().reply().save()
    assert report("tickets", "--since", "2026-09-11")["ENT-1"]["repeat_cost"] == approx(2 * READ)
    assert report("tickets", "--until", "2026-09-10")["ENT-1"]["repeat_cost"] == approx(WRITE)


def test_no_reread_costs_nothing_and_an_unpriced_one_is_unknown(tmp_path, report):
    session(tmp_path, 1).read_file("a", RESULT).reply().save()
    session(tmp_path, 2).read_file("a", RESULT, model="mystery").reply(model="mystery").save()
    session(tmp_path, 3, "ENT-2-other").read_file("a", RESULT).reply().save()
    rows = report("tickets")
    assert (rows["ENT-1"]["repeat_cost"], rows["ENT-2"]["repeat_cost"]) == (None, 0)


def test_the_matrix_ranks_by_cost_not_size_and_adds_up_to_the_report(tmp_path, report):
    session(tmp_path, 1).read_file("small", RESULT).read_file("large", RESULT * 2).save()
    second = session(tmp_path, 2).read_file("small", RESULT)
    for _ in range(20):
        second.reply()
    second.read_file("large", RESULT * 2).reply().save()
    matrix = read_matrix(loaded(tmp_path), "ENT-1", QUERY)
    assert matrix.things["thing"].to_list() == ["app:small", "app:large"]
    assert matrix.things["repeat_spend"].to_list() == approx([WRITE + 21 * READ, 2 * WRITE])
    assert matrix.total("repeat_spend") == approx(report("tickets")["ENT-1"]["repeat_cost"])


def test_tickets_and_branches_are_sorted_together_and_no_ticket_is_last(tmp_path):
    for number, (branch, size) in enumerate((("main", 900), ("tidy", 500), ("ENT-1-a", 100), ("ENT-2-b", 200)), 1):
        session(tmp_path, number, branch).reply(input=size).save()
    assert ticket_list(Selection.of(loaded(tmp_path), QUERY))["key"].to_list() == [
        "app@tidy",
        "ENT-2",
        "ENT-1",
        "app",
        "all",
    ]
