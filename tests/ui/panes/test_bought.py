"""What the money bought, as the panes, the summary and a comparison tell it. The figures are the demo's."""

from datetime import timedelta

import pytest
from pytest import approx

from harbour_tui.engine.demo import demo_inputs
from harbour_tui.engine.loader import Loader
from harbour_tui.reports.outcomes import NO_CHECKOUT, READING_GIT
from harbour_tui.settings.model import Settings
from tests.transcript import START, Transcript
from tests.ui.driving import DEMO_NOW, following, opened, snapshot_of

MONTH = {"since": DEMO_NOW - timedelta(days=30)}
FROZEN = "--demo", "--now", DEMO_NOW.isoformat()


def test_the_demo_has_each_outcome_with_no_git(cli, monkeypatch):
    monkeypatch.setenv("PATH", "")
    rows = cli("report", "outcomes", *FROZEN, "--format", "json").rows
    wanted = {
        "TIDE-41": "landed",  # by a squash
        "buoy-ingest@fix/double-spike": "landed",  # by a merge
        "BUOY-15": "reverted",
        "TIDE-47": "open",
        "tidewatch@alerts-feed": "dropped",
        "TIDE-55": "no_change",
    }
    assert {key: rows[key]["outcome"] for key in wanted} == wanted
    assert (rows["all"]["changes"], rows["all"]["unknown_cost"]) == (17, 0)


async def test_spend_says_what_landed_and_leads_to_what_was_dropped(demo):
    async with opened(demo, size=(80, 24), query=MONTH, pane="spend") as operator:
        assert "$18.05 landed in 17 changes" in operator.sees
        assert "$0.28 dropped" in operator.sees
        await operator.press("left", "v")
        await operator.click("not landed, and quiet")
        assert "by person" not in operator.sees
        await operator.press("enter")
        assert operator.selected["title"] == "Sketch an Atom feed of alerts"


async def test_a_large_screen_says_what_a_change_cost(demo):
    async with opened(demo, size=(160, 48), query=MONTH, pane="spend") as operator:
        assert "all spend comes to $1.62 a change" in operator.sees


async def test_tickets_sorts_by_spend_after_the_pull_request_and_says_what_came_of_one(demo):
    async with opened(demo, size=(160, 48), query=MONTH, pane="tickets") as operator:
        await operator.click("since PR opened")
        assert operator.app.focused.shown["key"].to_list()[:3] == ["TIDE-41", "TIDE-47", "TIDE-38"]
        assert "2 commits · $3.59 since PR #63 opened" in operator.line_with("7 sessions from")
        assert "$6.71 on TIDE-41 · landed 14:24 · 22 lines, 100% still there" in operator.sees
        await operator.press("slash", *"reverted", "enter")
        assert "landed 12:25, then reverted" in operator.sees


async def test_a_tickets_history_is_whole_whatever_the_range(demo):
    query = {"since": DEMO_NOW - timedelta(hours=2), "ticket": "TIDE-41"}
    async with opened(demo, size=(160, 48), query=query, pane="tickets") as operator:
        assert "$6.71 on the whole ticket TIDE-41" in operator.sees
        assert "$3.59 since PR #63" in operator.line_with("7 sessions from")


async def test_a_session_says_what_came_of_it_and_lists_its_commits_without_their_squash(demo):
    async with opened(demo, size=(80, 24), query={"session": "c40cca07"}, pane="session") as operator:
        assert "Outcome    landed 14:24 · PR #63 · its edits are in 2 commits" in operator.sees
        await operator.press("C")
        assert "landed" in operator.line_with("TIDE-41: apply the margin to ev")
        assert "(#63)" not in operator.sees


@pytest.mark.parametrize("pane", ["spend", "tickets"])
async def test_with_no_checkout_one_line_says_how_to_get_outcomes(tmp_path, pane):
    Transcript(tmp_path).say("Go.").edit("a.py").save()
    async with opened(snapshot_of(tmp_path), START + timedelta(hours=1), (80, 24), pane=pane) as operator:
        assert operator.sees.count("landed") == 1 and NO_CHECKOUT in operator.sees
        assert "unknown" not in operator.sees


async def test_no_outcome_is_shown_until_git_has_been_read():
    with demo_inputs(DEMO_NOW) as inputs:
        loader = Loader(inputs, Settings())
        loader.git_history.expect_links()
        loader.scan()
        loader.read_all(loader.find())
        loader.commit()
        loader.git_history.update_changes(loader.snapshot().dataset)
        async with opened(loader.snapshot(), pane="spend") as operator:
            assert READING_GIT in operator.sees and "changes" not in operator.sees
            assert loader.git_history.update_links(loader.snapshot().dataset)
            await operator.publish(loader.snapshot())
            assert READING_GIT not in operator.sees and "landed in" in operator.sees


async def test_a_dashboard_with_no_checkout_stops_saying_that_it_reads_git(tmp_path):
    Transcript(tmp_path).say("Go.").edit("a.py").save()
    async with following(tmp_path, START + timedelta(hours=1), pane="spend") as operator:
        await operator.until(NO_CHECKOUT)
        assert READING_GIT not in operator.sees


def test_the_summary_says_what_the_money_bought(cli):
    page = " ".join(cli("summary", *FROZEN, "--since", "30d").out.split())
    assert "17 changes landed. Counting all the spend, that is $1.62 a change" in page
    assert "that were dropped: tidewatch@alerts-feed $0.28." in page
    assert "after a pull request was opened: TIDE-41 $3.59," in page


def test_a_comparison_counts_work_that_did_not_land_in_the_cost_of_a_change(cli):
    costs = {
        key: row["cost"]
        for key, row in cli("report", "usage", *FROZEN, "--by", "ticket", "--format", "json").rows.items()
    }
    rows = cli("compare", *FROZEN, "--measure", "cost", "--format", "json").rows
    each, share = (rows[f"buoy-ingest/implementation/{name}"] for name in ("spend_per_change", "landed_pct"))
    for side, first, landed in (("a", 11, (11, 13, 17)), ("b", 12, (12, 14, 16, 20))):
        whole = sum(costs[f"BUOY-{number}"] for number in range(first, 23, 2))
        assert each[side] == approx(whole / len(landed))
        assert share[side] == approx(100 * sum(costs[f"BUOY-{number}"] for number in landed) / whole)
    assert each["verdict"] == "too few"  # six tickets a side, but under five changes
