"""Why a session was expensive. On opus an input token is 1 unit, a cache write 1.25 and a cache read 0.1."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from harbour_tui.analysis.session.causes import explain_spend
from harbour_tui.analysis.session.timeline import SessionRows, steps
from harbour_tui.settings.query import Query
from tests.loading import loaded
from tests.transcript import Transcript

QUERY = Query(datetime(2026, 9, 11, tzinfo=UTC), ZoneInfo("UTC"))


def why(folder, number=1):
    dataset = loaded(folder).dataset
    return explain_spend(SessionRows(dataset, dataset.sessions.sort("session")[number - 1], QUERY))


def test_one_result_pays_for_its_write_and_every_read(tmp_path):
    session = Transcript(tmp_path).say("").bash("npm test", "x" * 26_000, input=0, write=1000)
    call = session.last_call
    session.reply(input=0, read=1000, write=10_000).reply(input=0, read=11_000).save()
    found = why(tmp_path)
    # 1,250 + (100 + 12,500) + 1,100. The result's 10,000 tokens are written once and read once.
    assert (found.spend, found.turns, found.mean_window) == (14_950, 3, pytest.approx(23_000 / 3))
    [cause] = found.main_causes
    assert (cause.item, cause.step) == ("npm test", call)
    assert cause.share_pct == pytest.approx(100 * 13_500 / 14_950)
    assert found.ranked[1].share_pct == pytest.approx(100 * 1450 / 14_950)  # the base: too small to blame


def test_a_cache_rewrite_costs_its_write_over_a_read_and_has_a_row(tmp_path):
    session = Transcript(tmp_path).say("").reply(input=0, write=10_000)
    session.wait(minutes=6).say("").reply(input=0, write=10_000).save()
    rewrite = next(cause for cause in why(tmp_path).main_causes if cause.block == "rewrites")
    assert (rewrite.item, rewrite.share_pct) == ("idle", pytest.approx(100 * 11_500 / 25_000))
    dataset = loaded(tmp_path).dataset
    listed = steps(SessionRows(dataset, dataset.sessions, QUERY))
    assert listed["kind"].to_list()[-2:] == ["rewrite", "reply"]
    assert listed.filter(key=rewrite.step).select("rewritten", "rewrite_spend").row(0) == (
        10_000,
        pytest.approx(11_500),
    )
    assert listed["spend"].sum() == 25_000


def test_subagents_lead_to_the_call_that_started_the_most_expensive(tmp_path):
    session = Transcript(tmp_path).say("Look")
    for name, tokens in (("small", 200), ("large", 1500)):
        session.call("Agent", {"prompt": name}, None)
        session.subagent(name).say("Go").reply(input=tokens).save()
        session.wait(seconds=5).result("done", agent=name)
    session.reply().save()
    cause = why(tmp_path).main_causes[0]
    assert (cause.block, cause.instances, cause.share_pct, cause.step) == ("delegated", 2, 85, session.last_call)


def test_it_is_held_against_the_median_only_with_three_peers(tmp_path):
    for number, tokens in enumerate((900, 100), 1):
        Transcript(tmp_path, number).say("Hi").reply(input=tokens).save()
    assert why(tmp_path).times_median is None
    Transcript(tmp_path, 3).say("Hi").reply(input=300).save()
    Transcript(tmp_path, 4, cwd="/srv/other").say("Hi").reply(input=9000).save()
    assert (why(tmp_path).times_median, why(tmp_path).peer_group) == (3, "repo")


def test_every_cause_has_its_spend_and_leads_to_a_step(tmp_path):
    session = Transcript(tmp_path).say("").bash("ls", input=0, write=1000)
    first = session.last_call
    session.bash("pwd", input=0, read=1000, output=1000).save()
    assert [(cause.block, cause.spend, cause.step) for cause in why(tmp_path).ranked] == [
        ("output", 5000, session.last_call),
        ("base", pytest.approx(1350), first),
    ]


def test_a_subagent_that_no_call_launched_leads_to_its_own_turn(tmp_path):
    session = Transcript(tmp_path).say("Look").reply().save()
    session.subagent("lone").say("Go").reply(input=900).save()
    dataset = loaded(tmp_path).dataset
    assert (
        steps(SessionRows(dataset, dataset.sessions, QUERY))
        .filter(key=why(tmp_path).main_causes[0].step)["spend"]
        .item()
        == 900
    )
