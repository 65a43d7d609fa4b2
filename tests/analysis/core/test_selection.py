"""A range selects turns, everywhere."""

import random
from dataclasses import replace
from datetime import timedelta
from zoneinfo import ZoneInfo

import polars as pl
import pytest
from pytest import approx

from harbour_tui.agents.records import MAIN_THREAD
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.core.subjects import EVERYTHING, Subject
from harbour_tui.analysis.spend.periods import spend_change, spend_rows
from harbour_tui.engine.demo import demo_inputs
from harbour_tui.engine.loader import load
from harbour_tui.reports.catalogue import REPORTS
from harbour_tui.reports.formats import format_rows
from harbour_tui.settings.model import Settings
from harbour_tui.settings.query import ATTRIBUTIONS, MEASURES, PERIODS, Query
from harbour_tui.ui.panes.context.pane import ContextPane, ContextQuestion
from harbour_tui.ui.panes.levers.figures import LeversQuestion
from harbour_tui.ui.panes.levers.pane import LeversPane
from harbour_tui.ui.panes.live.pane import LivePane, LiveQuestion
from harbour_tui.ui.panes.orientation.pane import OrientationPane, OrientationQuestion
from harbour_tui.ui.panes.sessions import sessions_behind
from harbour_tui.ui.panes.tickets.pane import TicketsPane
from harbour_tui.ui.results import Results
from harbour_tui.ui.view import View
from tests.transcript import START, Harbour, Transcript
from tests.ui.driving import DEMO_NOW

SEEDS = (0, 1, 2, 3, 4, 7)  # between them they draw every measure, zone, attribution and filter, and every group


@pytest.fixture(scope="module")
def demo():
    with demo_inputs(DEMO_NOW) as inputs:
        return load(inputs, Settings())


def some_query(dataset, seed):
    """Around one turn, so that it selects something. Its ends are turns' times, so that they cut sessions."""
    chance = random.Random(seed)
    turns = dataset.turns.join(dataset.sessions.select("sid", "role", "repo", "session"), on="sid").sort("at", "key")
    turns = turns.filter(pl.col("at") > DEMO_NOW - timedelta(days=2))  # one session is from weeks before the rest
    turn = turns.row(chance.randrange(turns.height), named=True)
    times = turns.filter(sid=turn["sid"])["at"] if seed % 2 else turns["at"]
    return Query(
        DEMO_NOW,
        ZoneInfo(chance.choice(["UTC", "Asia/Tokyo", "Pacific/Auckland"])),
        measure=chance.choice(MEASURES),
        since=chance.choice([None, *[chance.choice([at for at in times if at <= turn["at"]])] * 3]),
        until=chance.choice([at for at in times if at >= turn["at"]]) + timedelta(microseconds=1),
        attribution=chance.choice(ATTRIBUTIONS),
        **{name: turn[name] for name in ("role", "ticket", "repo", "session") if chance.random() < 0.25},
    ), turn["at"]


def run(name, dataset, query, by=None):
    return REPORTS[name].run(dataset, replace(query, by=by or REPORTS[name].keys[0]))


def by_hand(dataset, query):
    turns = dataset.turns.join(dataset.sessions.select("sid", "role", "repo", "session"), on="sid").to_dicts()
    named = {name: getattr(query, name) for name in ("role", "ticket", "repo", "session") if getattr(query, name)}
    return [
        turn
        for turn in turns
        if (query.since or turn["at"]) <= turn["at"] < query.until and named.items() <= turn.items()
    ]


@pytest.mark.parametrize("seed", SEEDS)
def test_every_report_and_pane_has_the_total_of_usage(demo, seed):
    dataset, (query, _) = demo.dataset, some_query(demo.dataset, seed)
    turns, measure = by_hand(dataset, query), query.measure
    spend, sessions = sum(turn[measure] or 0 for turn in turns), len({turn["sid"] for turn in turns})
    windows = sum(turn["window"] for turn in turns if turn["thread"] == MAIN_THREAD)
    view = View(demo, query, "range", False, False, Results())

    def adds_up(rows, column, total):
        assert (rows[column][:-1].sum(), rows[column][-1] or 0) == approx((total, total))
        assert rows["sessions"][-1] == sessions

    for name, column, total in (
        ("usage", measure, spend),
        ("orientation", "spend", spend),
        ("tickets", measure, spend),
        ("context", "carried_tokens", windows),
    ):
        keys = REPORTS[name].keys
        for by in keys if name == "usage" else keys[seed % len(keys) :: 4]:
            adds_up(run(name, dataset, query, by), column, total)
    days = [run(name, dataset, query, "day").select("key", "sessions") for name in ("usage", "orientation")]
    assert days[0].equals(days[1])
    listed = run("sessions", dataset, query)
    assert (listed[measure].sum(), listed["turns"].sum()) == approx((spend, len(turns)))
    assert listed["calls"].sum() == run("calls", dataset, query)["calls"][-1]
    assert run("rereads", dataset, query)["reads"][-1] == run("tickets", dataset, query)["reads"][-1]
    assert run("bootstrap", dataset, query)["of_sessions"][-1] == sessions
    assert run("items", dataset, replace(query, attribution="growth"))["carried_tokens"].sum() == approx(windows)
    for role in set(listed["role"][:2]):
        ours = replace(query, role=role)
        days = run("handoffs", dataset, ours, "day").select(pl.sum_horizontal("tokens", "subagent_tokens"))
        assert days.to_series().to_list() == run("usage", dataset, ours, "day")["tokens"].to_list()

    live = LivePane.answer(view, LiveQuestion(100, None, False, {}, {}, frozenset())).overview
    assert [live.totals["spend"] or 0, live.sessions["spend"].sum(), live.spent.spend["spend"].sum()] == approx(
        [spend] * 3
    )
    for by in ("role", "day"):
        shown = OrientationPane.answer(view, OrientationQuestion(by, None))
        adds_up(shown.groups, "spend", spend)
        assert shown.members["spend"].sum() == approx(shown.groups["spend"][0] or 0)
    carried, _ = ContextPane.answer(view, ContextQuestion(EVERYTHING, query.attribution, "ticket", None))
    adds_up(carried.shares, "carried_tokens", windows)
    assert TicketsPane.answer(view, (False, None)).tickets[measure].sum() == approx(spend)
    assert sessions_behind(view, EVERYTHING)["spend"].sum() == approx(spend)
    levers = LeversPane.answer(view, LeversQuestion(frozenset(), frozenset(), None))
    assert (levers.chosen.spend or 0) == approx(spend)
    for found in levers.findings.filter(pl.col("sessions") > 0).head(2).to_dicts():
        behind = sessions_behind(view, Subject("lever", found["key"]))
        assert behind.height == found["sessions"]
        assert behind["saving"].sum() == approx(found["high" if found["kind"] == "trial" else "likely"])


@pytest.mark.parametrize("by", REPORTS["usage"].keys)
def test_narrowing_to_a_row_gives_that_rows_total(demo, by):
    dataset = demo.dataset
    query = Query(DEMO_NOW, ZoneInfo("Asia/Tokyo"), "cost", by, DEMO_NOW - timedelta(hours=20))
    rows = run("usage", dataset, query, by)
    assert rows["tokens"][:-1].sum() == rows["tokens"][-1]
    shown = spend_rows(dataset, query)
    assert dict(shown.select("key", "cost").rows()) == approx(dict(rows.select("key", "cost").rows()))
    assert shown["by_day"].list.sum().to_list() == approx(shown["spend"].fill_null(0).to_list())
    row = rows.row(random.Random(by).randrange(rows.height - 1), named=True)
    within = Selection.of(dataset, query).within(by, row["key"]).totals
    assert (within["tokens"].sum(), within["cost"].sum()) == approx((row["tokens"], row["cost"] or 0))
    if by not in PERIODS:
        narrowed = replace(query, **{by: row["key"]})
        for name, group in (("usage", "command"), ("usage", "person"), ("calls", "day"), ("orientation", "role")):
            assert run(name, dataset, narrowed, group)["cost"][:-1].sum() == approx(row["cost"] or 0)
        moved = spend_change(dataset, narrowed)
        assert sum(reason.change for reason in moved.reasons) == approx(moved.change)


@pytest.mark.parametrize("name", ["rereads", "calls", "bootstrap", "handoffs", "backtest"])
def test_a_grouped_report_takes_people_and_weeks(demo, name):
    query = Query(DEMO_NOW, ZoneInfo("UTC"), role="mayor" if name == "handoffs" else None)
    totals = {
        "".join(format_rows(run(name, demo.dataset, query, by).tail(1), "json")) for by in ("role", "person", "week")
    }
    assert len(totals) == 1


@pytest.mark.parametrize("seed", SEEDS)
def test_the_two_parts_of_a_range_add_up_to_it(demo, seed):
    query, cut = some_query(demo.dataset, seed)
    spend = pl.col("spend").fill_null(0)
    # These take a share, a model or their targets from the range itself.
    fitted = ["research-tools", "fresh-start", "cold-resume", "extra-turns"]
    sums = {
        "items": [pl.col("carried_tokens", *["cost"] * (query.attribution == "ratio"))],
        "calls": [pl.col("calls", "result_tokens", "run_cost")],
        "rereads": [pl.col("reads", "pairs", "later_beat_reads")],
        "orientation": [(pl.col("upper_pct", "refind_broad_pct").fill_null(0) * spend)],
        "levers": [pl.when(~pl.col("key").is_in(fitted)).then(pl.col("low", "high"))],
    }
    # An item's key names its block only where the range has it in two.
    in_block = pl.format(" ({})", "block")
    keys = {"items": (pl.col("key").str.strip_suffix(in_block) + in_block).alias("key")}
    for name, figures in sums.items():
        whole, *parts = (
            run(name, demo.dataset, part).select(keys.get(name, "key"), *figures)
            for part in (query, replace(query, until=cut), replace(query, since=cut))
        )
        added = pl.concat(parts).group_by("key").sum()
        got, wanted = ({key: row for key, *row in rows.fill_null(0).rows() if any(row)} for rows in (added, whole))
        assert got == {key: approx(row) for key, row in wanted.items()}, name


@pytest.mark.parametrize("name", [name for name, entry in REPORTS.items() if not entry.needs_session])
def test_a_range_that_holds_everything_changes_nothing_and_an_empty_one_is_no_error(demo, name):
    query = Query(DEMO_NOW, ZoneInfo("UTC"))
    all_time = replace(query, until=DEMO_NOW + timedelta(days=9))
    assert "".join(format_rows(run(name, demo.dataset, all_time), "json")) == "".join(
        format_rows(run(name, demo.dataset, query), "json")
    )
    assert run(name, demo.dataset, replace(query, since=all_time.until)).columns[0] == "key"


@pytest.fixture
def two_days(tmp_path):
    first = Transcript(tmp_path).say("Go.").read_file("a.py", input=1000).reply(input=2000)
    first.wait(days=1).say("More.").reply(input=4000).save()


def test_a_session_has_the_ranges_cost_beside_its_whole_cost(two_days, report, cli, tmp_path):
    (early,), (late,) = (
        report("sessions", *end.split()).values() for end in ("--until 2026-09-10", "--since 2026-09-11")
    )
    assert (early["turns"], early["calls"], late["turns"], late["calls"]) == (2, 1, 1, 0)
    assert (early["cost"], late["cost"]) == approx((early["whole_cost"] * 3 / 7, late["whole_cost"] * 4 / 7))
    assert "whole" in cli("report", "sessions", tmp_path, "--since", "2026-09-11").out.splitlines()[0]
    assert "whole" not in cli("report", "sessions", tmp_path).out.splitlines()[0]


def test_what_entered_before_the_range_counts_for_the_turns_in_it(two_days, report):
    item = report("items", "--since", "2026-09-11")["app:a.py"]
    assert (item["resends"], item["carried_tokens"]) == (1, item["tokens"])


def test_export_writes_all_of_a_session_that_has_a_turn_in_the_range(two_days, cli, tmp_path, tmp_path_factory):
    done = cli("export", tmp_path_factory.mktemp("out") / "export", tmp_path, "--since", "2026-09-11")
    assert "1 session and 3 turns" in done.out


def test_forget_keeps_a_session_that_is_partly_on_another_ticket(tmp_path, cli):
    Harbour(tmp_path, 1).launch("review").reply().task("review", ticket="LIN-2").reply().save()
    Harbour(tmp_path, 2, "LIN-2").launch("review").reply().save()
    cli("report", "usage", tmp_path)
    done = cli("forget", "--ticket", "LIN-2", "--yes")
    assert "Forgot 1 session" in done.out and "Keeping 1 session" in done.err


class TestNoTicket:
    def two_readers(self, folder, second_from, branch="main"):
        for number, offset in ((1, 1), (2, second_from)):
            session = Transcript(folder, number, branch=branch, start=START + timedelta(hours=number)).say("Go.")
            session.call(
                "Read", {"file_path": "/srv/app/a.py", "offset": offset, "limit": 50}, "x" * 260
            ).reply().save()

    @pytest.mark.parametrize(
        ("second_from", "branch", "share"), [(100, "main", 0), (40, "main", 50), (100, "ABC-1", 50)]
    )
    def test_only_overlapping_lines_repeat(self, tmp_path, report, second_from, branch, share):
        self.two_readers(tmp_path, second_from, branch)
        assert report("rereads")["all"]["file_repeat_pct"] == share

    @pytest.mark.parametrize("asked", ["tickets", "usage --by ticket", "context --by ticket", "sessions"])
    def test_tables_say_so(self, tmp_path, cli, asked):
        self.two_readers(tmp_path, 1)
        assert "no ticket" in cli("report", *asked.split(), tmp_path).out

    @pytest.mark.parametrize("name", ["app", "No ticket"])
    def test_it_keeps_its_key_and_either_name_finds_it(self, tmp_path, report, name):
        self.two_readers(tmp_path, 1)
        assert report("tickets", "--ticket", name)["app"]["sessions"] == 2


def test_levers_are_ranked_in_dollars_in_any_measure(demo):
    rows = run("levers", demo.dataset, Query(DEMO_NOW, ZoneInfo("UTC"), "tokens")).filter("applies")
    likely, bounds = rows.filter(pl.col("likely_cost") > 0), rows.filter(pl.col("likely_cost").is_null())
    assert likely.height and likely.equals(rows.head(likely.height).sort("likely_cost", descending=True))
    assert bounds["high_cost"].is_sorted(descending=True) and not bounds["high"].is_sorted(descending=True)


@pytest.mark.parametrize(("pane", "words"), [("session", "whole session"), ("tickets", "whole ticket")])
def test_what_stays_whole_says_so(two_days, cli, tmp_path, pane, words):
    def drawn(since):
        return cli("screenshot", pane, tmp_path, "--now", "2026-09-12", "--since", since, "--size", "120x40").out

    assert words in drawn("2026-09-11") and words not in drawn("2026-09-10")
