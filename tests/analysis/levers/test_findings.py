import random
import weakref
from dataclasses import replace
from datetime import timedelta
from zoneinfo import ZoneInfo

import polars as pl
import pytest
from pytest import approx

from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.levers.catalogue import LEVERS
from harbour_tui.analysis.levers.findings import Survey, combined_savings, total_saving
from harbour_tui.analysis.levers.plan import LeverPlan
from harbour_tui.analysis.replay.engine import Replay
from harbour_tui.frames.commits import MEMORY_FILES, RepoHistory
from harbour_tui.settings.query import Query
from tests.loading import loaded
from tests.transcript import HAIKU, START, Transcript

QUERY = Query(START, ZoneInfo("UTC"), "cost")


class Session(Transcript):
    """Its turns use the cache as real ones do."""

    def __init__(self, folder, number, person="user-a", base=20_000):
        super().__init__(folder, number, f"/home/{person}/app", start=START + timedelta(hours=number))
        self.cached, self.window = 0, base
        self.say("Go.")

    def reply(self, content=None, *, grow=500, **rest):
        read, self.cached = self.cached, self.window
        self.window += grow
        return super().reply(content, **{"input": 0, "output": 100, "read": read, "write": self.cached - read} | rest)

    def pause(self, minutes):
        self.cached *= minutes < 5
        return self.wait(minutes=minutes)

    def work(self, turns=3, **rest):
        for _ in range(turns):
            self.edit("a.py", **rest)
        return self


def replay_of(folder, query=QUERY, **changed):
    return Replay(Selection.of(replace(loaded(folder).dataset, **changed), query))


def plan_of(folder, query=QUERY, **changed):
    return LeverPlan.of(replay_of(folder, query, **changed))


def found(folder, lever, **changed):
    return {each.target: each for each in LEVERS[lever].estimate(Survey(replay_of(folder, **changed))).findings}


def pausing(folder, numbers, **who):
    for number in numbers:
        Session(folder, number, **who).work().pause(10).work().pause(10).work().save()


def test_a_person_who_pauses_should_keep_the_cache_for_an_hour(tmp_path, report, cli):
    pausing(tmp_path, range(1, 6))
    for number in range(6, 11):
        Session(tmp_path, number, "user-b").work().save()
    rows = report("levers", "--by", "target")
    assert [key for key in rows if key.startswith("cache")] == ["cache-rewrites:user-a"] and "all" not in rows
    row = rows["cache-rewrites:user-a"]
    replayed = cli("whatif", tmp_path, "--cache", "1h", "--by", "session", "--format", "json").rows
    assert row["likely_cost"] == approx(5 * max(each["saving_cost"] for key, each in replayed.items() if key != "all"))
    assert (row["lever"], row["target"], row["basis"]) == ("cache-rewrites", "user-a", "replayed")
    assert "ENABLE_PROMPT_CACHING_1H" in row["action"] and "ENABLE_PROMPT_CACHING_1H" in row["undo"]
    assert report("levers")["cache-rewrites"]["likely_cost"] == row["likely_cost"]


def test_four_sessions_are_too_few(tmp_path):
    pausing(tmp_path, range(1, 5))
    assert found(tmp_path, "cache-rewrites") == {}


def test_one_lucky_session_is_no_reason_to_change(tmp_path):
    lucky = Session(tmp_path, 1, base=100_000).work()
    for _ in range(9):
        lucky.pause(10).work()
    lucky.save()
    pausing(tmp_path, range(2, 7))
    for number in range(7, 15):
        Session(tmp_path, number).work().save()
    [finding] = found(tmp_path, "cache-rewrites").values()
    assert finding.leave and finding.saving("cost") == 0


def test_an_agent_is_not_offered_a_setting_that_it_lacks(tmp_path):
    pausing(tmp_path, range(1, 6))
    frames = loaded(tmp_path).dataset.frames
    other = replace(frames, sessions=frames.sessions.with_columns(agent_name=pl.lit("another")))
    assert found(tmp_path, "cache-rewrites", frames=other) == {}


def test_a_large_start_up_is_held_against_the_leanest_in_its_repo(tmp_path):
    for number in range(1, 6):
        Session(tmp_path, number, "user-a", 40_000).work().save()
        Session(tmp_path, number + 5, "user-b", 25_000).work().save()
    [finding] = found(tmp_path, "trim-startup").values()
    assert finding.title == "user-a: start at 25k tokens like user-b, not 40k"
    assert finding.saving("cost") == approx(5 * 15_000 * (6.25 + 2 * 0.5) / 1e6)
    alone = plan_of(tmp_path, replace(QUERY, until=START + timedelta(hours=6)))
    assert alone.findings[0].key == finding.key


def test_a_start_up_that_was_trimmed_already_is_no_finding(tmp_path):
    for number in range(1, 16):
        Session(tmp_path, number, base=40_000 if number < 11 else 25_000).work().save()
    assert found(tmp_path, "trim-startup") == {}


def test_findings_have_a_true_total_and_each_session_its_own(tmp_path):
    pausing(tmp_path, range(1, 6), base=40_000)
    for number in range(6, 11):
        Session(tmp_path, number, "user-b", 20_000).work().save()
    plan = plan_of(tmp_path)
    trim, cache = likely = [each for each in plan.findings if each.is_likely]
    assert (trim.key, cache.key) == ("trim-startup:user-a", "cache-rewrites:user-a")
    assert total_saving(combined_savings(replay_of(tmp_path), [trim]), "cost") == approx(trim.saving("cost"))
    # The hour's cache no longer saves two rewrites of the trimmed 20k, nor pays more for their first write.
    overlap = 5 * 20_000 * (2 * (6.25 - 0.5) - (10 - 6.25)) / 1e6
    assert total_saving(combined_savings(replay_of(tmp_path), likely), "cost") == approx(
        trim.saving("cost") + cache.saving("cost") - overlap
    )
    sids = dict(loaded(tmp_path).dataset.sessions.select("person", "sid").rows())
    assert plan.finding_for(sids["user-a"]) == (trim, approx(trim.saving("cost") / 5))
    assert plan.finding_for(sids["user-b"]) is None


def test_a_memory_file_that_grew_is_cut_back_to_what_it_was(tmp_path):
    for number in range(1, 8):
        Session(tmp_path, number).work().save()
    sizes = [("app", "CLAUDE.md", START + timedelta(hours=at), "c", size) for at, size in ((0, 13_000), (2.5, 26_000))]
    plan = plan_of(tmp_path, history=RepoHistory(memory_files=pl.DataFrame(sizes, MEMORY_FILES, orient="row")))
    [finding] = [each for each in plan.findings if each.lever == "memory-file"]
    assert finding.title == "CLAUDE.md in app grew from 13.0 kB to 26.0 kB"
    assert finding.saving("tokens") == approx(5 * 3 * 5_000)


@pytest.mark.parametrize(("turns_after", "leave"), [(60, False), (1, True)])
def test_compacting_pays_only_if_enough_work_follows(tmp_path, turns_after, leave):
    for number in range(1, 6):
        Session(tmp_path, number).work(8, grow=10_000).work(2, grow=1_000).work(turns_after, grow=200).save()
    [finding] = found(tmp_path, "fresh-start").values()
    assert finding.leave == leave
    assert leave or finding.advice.action.startswith('Upgrade Claude Code to 2.1.240 or later, then set "autoCompact')


def test_compacting_is_left_where_only_luck_may_have_made_it_worth_the_risk(tmp_path):
    for number in range(1, 6):
        Session(tmp_path, number).work(8, grow=10_000).work(2, grow=1_000).work(4 + number, grow=200).save()
    [finding] = found(tmp_path, "fresh-start").values()
    assert finding.leave and finding.title.endswith("save 10.0%, but perhaps only by luck")
    assert "saves 5% of the spend" in finding.evidence and finding.saving("cost") == 0 < finding.savings.height


def test_a_large_window_is_compacted_before_a_break(tmp_path):
    for number in range(1, 6):
        Session(tmp_path, number).work(3, grow=50_000).work(1).pause(90).work().save()
    assert found(tmp_path, "cold-resume")["user-a"].savings["restarts"].to_list() == [1] * 5


def test_subagents_are_named_by_type_unless_on_the_small_model_already(tmp_path):
    for number in range(1, 6):
        session = Session(tmp_path, number)
        for kind, usage in (("finder", {}), ("Explore", {"model": HAIKU})):
            session.subagent(kind).say("Look.").reply(input=10_000, **usage).save()
            session.call("Agent", {"subagent_type": kind}, agent=kind)
        session.save()
    [finding] = found(tmp_path, "subagent-model").values()
    assert (finding.target, finding.basis, finding.saving("cost")) == ("finder", "assumes equal work", approx(0.2))


def test_a_large_file_is_named_as_worth_a_trial(tmp_path, report):
    for number in range(1, 6):
        Session(tmp_path, number).read_file("big.py", "x" * 26_000, grow=10_000).work().save()
    row = report("levers", "--by", "target")["large-results:app:big.py"]
    assert (row["likely_cost"], row["basis"], row["kind"]) == (None, "at most", "trial")
    assert row["high_cost"] == approx(5 * 8_000 * (6.25 + 2 * 0.5) / 1e6)


def test_habits_that_take_extra_turns(tmp_path):
    for number in range(1, 6):
        session = Session(tmp_path, number).work(1).bash("make docs", "no rule", error=True).call("TodoWrite", {})
        for _ in range(4):
            session.work(1).bash("npm run lint").bash("npm test")
        session.bash("sleep 30").bash("sleep 30").save()
    skipped = {target: len(each.change.keys) for target, each in found(tmp_path, "extra-turns").items()}
    assert skipped == {"npm run lint, npm test": 20, "to-do lists": 5, "polling": 5, "failing make docs": 5}


@pytest.mark.parametrize("seed", range(4))
def test_nothing_is_found_in_noise(tmp_path, seed):
    """Three people alike, whose start-ups vary widely, who seldom pause, and whose commands come in any order."""
    chance = random.Random(seed)
    for number in range(1, 46):
        session = Session(tmp_path, number, f"user-{chance.choice('abc')}", round(chance.gauss(30_000, 4_000)))
        for _ in range(chance.randint(5, 30)):
            command = chance.choice(["npm test", "npm run lint", "make", "git status", "ls"])
            session.pause(10 if chance.random() < 0.03 else chance.random())
            session.bash(
                command, "x" * chance.randint(1, 900), error=chance.random() < 0.2, grow=chance.randint(1, 900)
            )
        session.save()
    assert [each.key for each in plan_of(tmp_path).findings if each.change] == []


def test_a_plan_keeps_nothing_that_it_was_worked_out_from(tmp_path):
    pausing(tmp_path, range(1, 6), base=40_000)
    replay = replay_of(tmp_path)
    plan, inputs = LeverPlan.of(replay), [weakref.ref(replay), weakref.ref(replay.selection)]
    del replay
    assert plan.findings and [held() for held in inputs] == [None, None]
