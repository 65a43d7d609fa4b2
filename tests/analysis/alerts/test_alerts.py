from dataclasses import replace
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from harbour_tui.analysis.alerts.status import alerts
from harbour_tui.analysis.live.sessions import live_sessions
from harbour_tui.engine.demo import samples_folder
from harbour_tui.engine.inputs import Inputs
from harbour_tui.engine.loader import Loader, load
from harbour_tui.facts.tail import TAIL_ROWS
from harbour_tui.reports.alerts import describe
from harbour_tui.settings.model import AlertLimits, Budgets, Settings
from harbour_tui.settings.query import Query
from tests.transcript import START, Harbour, Transcript

LARGE = "x" * 26_000  # 10k tokens


@pytest.fixture
def live(tmp_path):
    return Transcript(tmp_path, 99).say("Fix the tide table.")


def alerts_in(dataset, query, activity):
    return [vars(alert) for alert in alerts(dataset, query, live_sessions(dataset, query, activity))]


@pytest.fixture
def raised(tmp_path):
    """The alerts at a moment after a session's last line, each with its `words`. Readers and frames must agree."""

    def run(session, after=timedelta(seconds=1), zone="UTC", budgets=None, **limits):
        session.save()
        settings = Settings(alerts=AlertLimits(**limits), budgets=budgets or Budgets())
        loader, query = Loader(Inputs((tmp_path,)), settings), Query(session.now + after, ZoneInfo(zone), "cost")
        loader.scan()
        loader.read_changed(loader.changes())
        loader.commit()
        snapshot = loader.snapshot()
        rows = alerts_in(snapshot.dataset, query, snapshot.activity)
        assert snapshot.activity and rows == alerts_in(replace(snapshot.dataset), query, {})
        return [row | {"words": describe(row, "cost", 100)} for row in rows]

    return run


def words(found):
    return [alert["words"] for alert in found]


def search(session, times):
    for number in range(times):
        session.bash(f"grep -rn word{number} lib", "lib/a.js:1")
    return session


def history(folder, count=10, cwd="/srv/app"):
    """Yesterday's sessions, which took 11, 12, ... calls to an edit. Nine in ten of ten take 19.1, so 20."""
    for number in range(1, count + 1):
        session = Transcript(folder, number, cwd, start=START - timedelta(days=1)).say("Fix it.")
        search(session, 10 + number).edit("a.js").reply().save()


class TestOrienting:
    def test_fires_past_nine_in_ten_of_its_repo(self, tmp_path, live, raised):
        history(tmp_path)
        assert raised(search(live, 20)) == []
        (alert,) = raised(search(live, 1))
        assert alert["words"] == "21 calls, none productive, $0.01 on this; 90% of app take ≤20"
        assert alert["call"] == live.last_call

    def test_stays_one_alert_and_clears_with_an_edit(self, tmp_path, live, raised):
        history(tmp_path)
        assert raised(search(live, 21))[0]["key"] == raised(search(live, 1))[0]["key"]
        assert raised(live.edit("a.js")) == []

    def test_a_subagents_edit_is_productive(self, tmp_path, live, raised):
        history(tmp_path)
        search(live, 21).call("Agent", {"prompt": "Fix it."}, None)
        assert len(raised(live)) == 1
        live.subagent("a1").say("Fix it.").edit("a.js").save()
        assert raised(live, timedelta(seconds=30)) == []

    def test_clears_once_it_has_answered(self, tmp_path, live, raised):
        history(tmp_path)
        assert raised(search(live, 30).reply()) == []

    def test_is_silent_with_too_little_history(self, tmp_path, live, raised):
        history(tmp_path, 9)
        assert raised(search(live, 40)) == []
        assert len(raised(live, least_history=9)) == 1

    def test_another_repo_is_no_history(self, tmp_path, live, raised):
        history(tmp_path, cwd="/srv/other")
        assert raised(search(live, 40)) == []

    def test_goes_by_role_in_a_fleet_and_counts_the_bootstrap(self, tmp_path, raised):
        for number, role, calls in ((1, "review", 15), (2, "review", 15), (3, "plan", 40)):
            past = Harbour(tmp_path, number, start=START - timedelta(days=1)).launch(role)
            search(past, calls).edit("a.js").save()
        session = search(Harbour(tmp_path, 9).say("# LIN-1 · review\n\nSummarise this project briefly"), 10)
        assert raised(search(session.task("review"), 5), least_history=2) == []
        assert words(raised(search(session, 1), least_history=2)) == [
            "17 calls, none productive, $0.01 on this; 90% of review take ≤16"
        ]


class TestFailing:
    @staticmethod
    def fail(session, times=1, error="Exit code 1"):
        for _ in range(times):
            session.bash("npm run migrate", error, error=True)
        return session

    def test_fires_at_the_third_failure_and_clears_on_success(self, live, raised):
        assert raised(self.fail(live, 2)) == []
        (alert,) = raised(self.fail(live))
        assert (alert["words"], alert["call"]) == (
            "failed 3 times running, $0.001 on this: npm run migrate",
            live.last_call,
        )
        assert [later["key"] for later in raised(self.fail(live))] == [alert["key"]]
        assert raised(live.bash("npm run migrate", "done")) == []

    def test_has_cost_the_turns_after_its_first_failure(self, live, raised):
        began = self.fail(live.bash("ls", input=70_000)).now - timedelta(seconds=1)
        (alert,) = raised(self.fail(live.bash("ls", input=1800), 2))
        assert (alert["since"], alert["so_far"]) == (began, pytest.approx(2000 * 5e-6))

    def test_different_commands_are_no_streak(self, live, raised):
        for script in ("a", "b", "c"):
            live.bash(f"npm run {script}", "Exit code 1", error=True)
        assert raised(live) == []

    def test_edits_that_change_the_error_get_twice_as_long(self, live, raised):
        for attempt in range(5):
            self.fail(live.edit("a.js"), error="Exit code 1" + "!" * attempt)
        assert raised(live) == []
        assert words(raised(self.fail(live.edit("a.js")))) == ["failed 6 times running, $0.01 on this: npm run migrate"]

    def test_edits_that_change_nothing_do_not(self, live, raised):
        for _ in range(3):
            self.fail(live.edit("a.js"))
        assert len(raised(live)) == 1

    def test_clears_when_the_session_moves_on_or_stops(self, live, raised):
        assert raised(self.fail(live, 3), after=timedelta(minutes=3)) == []
        assert len(raised(search(live, 9))) == 1
        assert raised(search(live, 1)) == []

    def test_stays_one_alert_once_its_first_failure_has_left_the_tail(self, live, raised):
        (first,) = raised(self.fail(live, 3))
        (later,) = raised(self.fail(live, TAIL_ROWS))
        assert later["key"] == first["key"]

    def test_is_a_new_alert_after_a_success(self, live, raised):
        (first,) = raised(self.fail(live, 3))
        (second,) = raised(self.fail(live.bash("npm run migrate", "done"), 3))
        assert second["key"] != first["key"]

    def test_can_be_tuned_or_turned_off(self, live, raised):
        assert len(raised(self.fail(live, 2), failures=2)) == 1
        assert raised(live, failures=2, off=("failing",)) == []


class TestRereading:
    @staticmethod
    def read(session, lines="10,20"):
        return session.bash(f"sed -n {lines}p lib/a.js", "same lines")

    def test_fires_at_the_third_read(self, live, raised):
        assert raised(self.read(self.read(live))) == []
        assert words(raised(self.read(live))) == ["read 3 times unchanged, $0.001 on this: lib/a.js:10-20"]

    @pytest.mark.parametrize("between", [lambda s: s.edit("lib/a.js"), Transcript.compact], ids=["edit", "compaction"])
    def test_a_reason_to_read_again_starts_the_count_afresh(self, live, raised, between):
        assert raised(self.read(between(self.read(self.read(live))))) == []

    def test_other_lines_are_not_the_same(self, live, raised):
        assert raised(self.read(self.read(self.read(live)), "21,30")) == []

    def test_is_one_alert_though_the_file_is_large_and_the_session_slow(self, tmp_path, live, raised):
        history(tmp_path)
        search(live, 25)
        for _ in range(3):
            live.read_file("lib/a.js", LARGE)
        assert [alert["kind"] for alert in raised(live)] == ["rereading"]
        assert [alert["kind"] for alert in raised(live, off=("rereading",))] == ["orienting", "large-result"]


class TestLargeResult:
    def test_says_what_carrying_it_will_cost(self, tmp_path, live, raised):
        history(tmp_path)
        # The median past result is carried by 9 turns: 10k tokens x ($6.25 written + 8 x $0.50 read) a million.
        (alert,) = raised(live.bash("npm test", LARGE, write=100))
        assert (alert["count"], alert["spend"]) == (9, pytest.approx(0.1025))
        assert alert["words"] == "10k tokens, ~$0.10 to carry: npm test"

    def test_and_what_it_has_cost_so_far(self, tmp_path, live, raised):
        history(tmp_path)
        (alert,) = raised(search(live.bash("npm test", LARGE, write=100), 3))
        assert alert["words"] == "10k tokens, $0.07 on this, ~$0.10 to carry: npm test"  # written once, read twice

    def test_one_byte_less_is_not_large(self, tmp_path, live, raised):
        history(tmp_path)
        assert raised(live.bash("npm test", LARGE[1:])) == []

    def test_is_silent_where_that_size_is_usual_or_unknown(self, tmp_path, live, raised):
        assert raised(live.bash("npm test", LARGE)) == []
        Transcript(tmp_path, 1, start=START - timedelta(days=1)).say("Go.").bash("npm test", LARGE).reply().save()
        assert raised(live, least_history=1) == []

    def test_clears_at_a_compaction(self, tmp_path, live, raised):
        history(tmp_path)
        assert raised(live.bash("npm test", LARGE).compact()) == []


class TestCache:
    def test_fires_in_the_last_ten_minutes_of_the_hour(self, live, raised):
        live.reply(read=90_000, write_1h=10_000)
        assert raised(live, after=timedelta(minutes=49)) == []
        assert words(raised(live, after=timedelta(minutes=52))) == [
            "100k cache expires in 8m; resuming then: $1.00 (now $0.05)"
        ]
        assert raised(live, after=timedelta(minutes=60)) == []

    def test_a_five_minute_cache_warns_once_the_session_is_idle(self, live, raised):
        live.reply(write=120_000)
        assert raised(live, after=timedelta(minutes=2)) == []
        assert words(raised(live, after=timedelta(minutes=3))) == [
            "120k cache expires in 2m; resuming then: $0.75 (now $0.06)"
        ]

    def test_a_cache_that_is_never_written_gets_no_advice(self, live, raised):
        assert raised(live.reply(read=120_000), after=timedelta(minutes=3)) == []

    def test_a_smaller_window_is_not_worth_it(self, live, raised):
        assert raised(live.reply(write_1h=99_999), after=timedelta(minutes=55)) == []

    def test_a_session_that_was_closed_will_not_resume(self, live, raised):
        live.reply(write_1h=150_000).say("<command-name>/exit</command-name>")
        assert raised(live, after=timedelta(minutes=55)) == []

    def test_an_unpriced_model_gets_no_guess(self, live, raised):
        (alert,) = raised(live.reply(write_1h=150_000, model="mystery"), after=timedelta(minutes=55))
        assert alert["words"] == "150k cache expires in 5m; resuming then writes it all again"


class TestBudgets:
    def test_there_are_none_by_default(self, live, raised):
        assert raised(live.reply(input=900_000_000)) == []

    def test_a_session_must_pass_its_budget_not_just_reach_it(self, live, raised):
        budgets = Budgets("units", session=200)
        assert raised(live.reply().reply(), budgets=budgets) == []
        assert words(raised(live.reply(), budgets=budgets)) == ["session has used 300 units, over its budget of 200"]

    def test_a_ticket_counts_all_its_sessions_and_alerts_once(self, tmp_path, raised):
        Harbour(tmp_path, 1, start=START - timedelta(days=3)).launch("plan").save()
        Harbour(tmp_path, 2).launch("review").save()
        Harbour(tmp_path, 3, "LIN-2").launch("review").save()
        session = Harbour(tmp_path, 4).launch("review")
        assert raised(session, budgets=Budgets("units", ticket=300), off=("duplicate",)) == []
        found = raised(session, budgets=Budgets("units", ticket=250), off=("duplicate",))
        assert words(found) == ["LIN-1 has used 300 units, over its budget of 250"]

    def test_dollar_budgets_say_when_they_are_blind(self, tmp_path, live, raised):
        Transcript(tmp_path, 9, start=START - timedelta(days=3)).reply(input=1_000_000).save()
        live.reply(model="mystery", input=5000)
        for budgets in (Budgets(day=50), Budgets(session=50)):
            (said,) = words(raised(live, budgets=budgets))
            assert said.startswith("dollar budgets are blind")
        assert raised(live) == raised(live, budgets=Budgets("units", day=1e9)) == []

    def test_a_repo_is_not_a_ticket(self, live, raised):
        assert raised(live.reply(), budgets=Budgets("units", ticket=1)) == []

    def test_the_day_is_the_time_zone_s_and_needs_no_live_session(self, live, raised):
        live.reply(input=400_000)  # $2, at 09:00 UTC
        budgets, later = Budgets(day=1.5), timedelta(hours=7)
        assert words(raised(live, later, budgets=budgets)) == ["today has used $2.00, over its budget of $1.50"]
        assert raised(live, later, "Asia/Tokyo", budgets) == []


def test_a_long_subject_is_cut_and_cannot_act(live, raised):
    for _ in range(3):
        live.bash("npm run \x1b[2Jmigrate " + "漢" * 60, "Exit code 1", error=True)
    line = describe(raised(live)[0], "cost", 66)
    assert (
        line.startswith("failed 3 times running, $0.001 on this: npm run ")
        and line.endswith("…")
        and "\x1b" not in line
    )


def test_the_demo_ends_with_an_alert():
    ends = datetime(2026, 11, 24, 16, tzinfo=UTC)
    dataset = load(Inputs((samples_folder() / "projects",)), Settings(), git=False).dataset
    assert alerts_in(dataset, Query(ends, ZoneInfo("UTC")), {})[0]["kind"] == "failing"


def test_the_bell_is_true_or_false(cli, tmp_path):
    settings = tmp_path / "settings.toml"
    settings.write_text('[alerts]\nbell = "no"\n')
    assert "must be true or false" in cli("report", "usage", "--demo", "--config", settings).err
