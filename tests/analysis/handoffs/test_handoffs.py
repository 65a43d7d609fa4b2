from dataclasses import replace
from datetime import timedelta
from zoneinfo import ZoneInfo

import pytest

from harbour_tui.analysis.handoffs.long_lived import agent_timeline, long_lived_agents
from harbour_tui.engine.inputs import Inputs
from harbour_tui.engine.loader import load
from harbour_tui.settings.model import Settings
from harbour_tui.settings.query import Query
from tests.gas_city import agent, polecat
from tests.transcript import START, Transcript, session_id

NEXT_DAY = START + timedelta(days=1)
IN_TOKENS = Query(NEXT_DAY, ZoneInfo("UTC"), "tokens")


def census_of(folder):
    return load(Inputs((folder,)), Settings(), git=False).dataset


def first_mayor(folder):
    """15,000 tokens, of which 3,000 come before its first outward action. It closes three beads itself."""
    mayor = agent(folder, 1).bash("gc prime", "x" * 260, input=1000).bash("gc mail inbox", input=2000)
    mayor.bash("gc sling app/polecat ap-1", input=3000).bash("gc bd close ap-7 ap-8 ap-9", input=4000)
    return mayor.bash('gc handoff "HANDOFF: go on"', None, input=5000).save()


@pytest.fixture
def two_days(tmp_path):
    """Day one: 15,000 tokens for 1 delivered and 4 handled. Day two: 18,000 for 3 delivered and 3 handled."""
    first_mayor(tmp_path)
    polecat(tmp_path, 2, "ap-1").save()
    mayor = (
        agent(tmp_path, 3, start=NEXT_DAY).bash("gc prime", input=1200).bash("gc sling app/polecat ap-2", input=2800)
    )
    mayor.subagent("a1").say("Look.").reply(input=700).save()
    mayor.call("Agent", {}, agent="a1", input=3000).bash("gc status", input=4000)
    mayor.bash("gc handoff done", "Handoff: sent mail", input=7000).save()
    for number in (4, 5, 6):
        polecat(tmp_path, number, f"ap-{number}", start=NEXT_DAY).save()


def test_two_days_rank_in_opposite_orders_per_bead_delivered_and_handled(two_days, report):
    rows = report("handoffs", "--by", "day")
    names = "sessions handoffs delivered handled tokens_per_delivered tokens_per_handled reorientation_per_delivered"
    assert {key: [row[name] for name in names.split()] for key, row in rows.items()} == {
        "2026-09-10": [1, 1, 1, 4, 15_000, 3_750, 3_000],
        "2026-09-11": [1, 1, 3, 3, 6_000, 6_000, 400],
        "all": [2, 2, 4, 7, 33_000 / 4, round(33_000 / 7, 6), 4_200 / 4],
    }


def test_compare_points_out_the_opposite_orders(two_days, cli, tmp_path):
    done = cli("compare", tmp_path, "--a", "..2026-09-10", "--b", "2026-09-11..", "--role", "mayor", "--format", "json")
    assert done.rows["town/mayor/tokens_per_delivered"]["difference"] == -9_000
    assert done.rows["town/mayor/tokens_per_handled"]["difference"] == 2_250
    assert "b is cheaper per item delivered, but a is cheaper per item handled" in done.err


def test_subagents_are_shown_apart(two_days, report):
    mayor = report("handoffs")["mayor"]
    assert (mayor["tokens"], mayor["subagent_tokens"]) == (33_000, 700)


def test_the_base_and_the_resends(tmp_path, report):
    first_mayor(tmp_path)
    mayor = report("handoffs")["mayor"]
    assert mayor["base_pct"] == pytest.approx(30)  # 900 tokens in each of 5 turns, of 15,000
    assert mayor["mean_resends"] == pytest.approx(4.5)  # 100 tokens sent 5 times, and 100 sent 4 times
    assert mayor["mean_window"] == 4_000


def test_with_nothing_delivered_the_ratio_is_unknown(tmp_path, report):
    first_mayor(tmp_path)
    mayor = report("handoffs")["mayor"]
    assert (mayor["delivered"], mayor["tokens_per_delivered"], mayor["tokens_per_handled"]) == (0, None, 5_000)


def test_a_bead_closed_twice_or_in_vain_is_not_delivered_again(tmp_path, report):
    first_mayor(tmp_path)
    polecat(tmp_path, 2, "ap-1").bash("bd close ap-1").bash("bd close ap-2", "no such issue", error=True).save()
    assert report("handoffs")["mayor"]["delivered"] == 1


def test_a_wisp_is_no_delivery(tmp_path, report):
    first_mayor(tmp_path)
    polecat(tmp_path, 2, "ap-wisp-8t8").bash("bd close ap-wisp-1 ap-2", "✓ Closed ap-wisp-1\n✓ Closed ap-2").save()
    assert report("handoffs")["mayor"]["delivered"] == 1


@pytest.mark.parametrize(
    ("command", "handoffs"),
    [
        ('gc handoff "HANDOFF: x" "notes"', 1),
        ("gc --city /srv/town handoff x", 1),
        ('"${GC_BIN:-gc}" runtime request-restart', 1),
        ("gt handoff", 1),
        ("gc handoff --target app/witness x", 0),
        ("gc handoff --auto x", 0),
        ("gc handoff --help", 0),
        ('echo "gc handoff"', 0),
    ],
)
def test_a_hand_off_is_a_call_that_ends_its_own_session(tmp_path, report, command, handoffs):
    agent(tmp_path, 1).bash(command, None).save()
    assert report("handoffs")["mayor"]["handoffs"] == handoffs


def long_session(folder):
    """Thirty turns of work that grow from 10k to 155k, a compaction, and one more."""
    session = Transcript(folder).say("Go.").edit("a.py", input=0, write=10_000)
    for turn in range(29):
        session.edit("a.py", input=0, read=10_000 + 5_000 * turn, write=5_000)
    return session.compact("x" * 2_600).edit("a.py", input=0, read=10_000, write=2_000).save()


def test_thresholds_and_whatif_give_one_answer(tmp_path, report, cli):
    long_session(tmp_path)
    rows = report("thresholds", "--measure", "cost")
    marks = {row["mark"]: key for key, row in rows.items() if row["mark"]}
    assert marks["today"] == "155000" and rows["155000"]["work_turns"] == 31 / 2
    assert rows["155000"]["turn_cost"] == pytest.approx(report("usage")["all"]["cost"] / 31)
    assert rows[marks["cheapest"]]["change_pct"] == min(row["change_pct"] for row in rows.values()) < 0
    replayed = cli("whatif", tmp_path, "--compact-at", marks["cheapest"], "--format", "json").rows["all"]
    assert rows[marks["cheapest"]]["change_pct"] == pytest.approx(-replayed["saving_pct"])
    assert "This is an estimate" in cli("report", "thresholds", tmp_path).out


def test_the_hand_off_point_is_the_thresholds_report_s(tmp_path, report):
    long_session(tmp_path)
    point, rows = agent_timeline(census_of(tmp_path), IN_TOKENS).point, report("thresholds", "--measure", "tokens")
    assert (point.restart.summary, point.restart.kept, point.today) == (1_000, 2_000, 155_000)
    assert rows[str(point.cheapest)]["change_pct"] == pytest.approx(-point.saving_pct)
    assert point.cost_at(100_000) == pytest.approx(rows["100000"]["turn_tokens"])


def test_an_agent_that_only_hands_off_reads_after_a_restart_as_a_new_session_does(tmp_path):
    mayor = agent(tmp_path, 1).bash("gc prime", input=10_000).bash("gc mail inbox", input=12_000)
    mayor.bash("gc sling app/polecat ap-1", input=15_000).bash("gc status", input=60_000)
    mayor.bash("gc handoff done", None, input=90_000).save()
    restart = agent_timeline(census_of(tmp_path), IN_TOKENS).point.restart
    assert (restart.measured, restart.reading) == (0, 5_000)


def test_an_agent_that_never_restarted_has_no_hand_off_point(tmp_path, report):
    Transcript(tmp_path).say("Go.").edit("a.py", input=1000).edit("a.py", input=2000).save()
    assert agent_timeline(census_of(tmp_path), IN_TOKENS).point is None
    assert report("thresholds") == {}


def test_agents_are_roles_that_hand_off_and_sessions_that_compact(two_days, tmp_path):
    Transcript(tmp_path, 9).say("Tidy up.").reply().compact().reply().save()
    assert long_lived_agents(census_of(tmp_path), IN_TOKENS).select("name", "session", "sessions", "spend").rows() == [
        ("mayor", None, 2, 33_000),
        ("Tidy up.", session_id(9), 1, 200),
    ]


def test_the_sawtooth_runs_across_sessions(two_days, tmp_path):
    turns = agent_timeline(census_of(tmp_path), replace(IN_TOKENS, role="mayor")).turns
    assert turns["window"].to_list() == [1000, 2000, 3000, 4000, 5000, 1200, 2800, 3000, 4000, 7000]
    marked = {flag: turns[flag].arg_true().to_list() for flag in ("opens", "reorienting", "handoff")}
    assert marked == {"opens": [0, 5], "reorienting": [0, 1, 5], "handoff": [4, 9]}
