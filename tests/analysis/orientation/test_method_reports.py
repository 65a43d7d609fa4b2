"""Calls, bootstrap, re-reads and sensitivity. Unless told, a turn is 100 units and a read is 100 tokens."""

from datetime import timedelta

import polars as pl
import pytest
from pytest import approx

from harbour_tui.analysis.orientation.sensitivity import draw_rows, resampled_shares
from tests.checkout import Checkout
from tests.transcript import PROXY, START, Transcript, in_shop

WARM_UP = "# LIN-1 · review\n\nSummarise this project briefly"


def at(hours):
    return START + timedelta(hours=hours)


def picked(row, names):
    return tuple(row[name] for name in names.split())


def test_calls_are_shared_out_by_class_and_counted_by_question(tmp_path, report):
    session = Transcript(tmp_path).say("Go.").read_file("a.js", "x" * 780).bash("rg loadQuota lib", "x" * 130)
    session.bash("git grep saveQuota; git diff", "x" * 130).edit("a.js").save()
    row = report("calls")["all"]
    assert picked(row, "sessions calls result_tokens") == approx((1, 4, 400))
    assert picked(row, "read_calls_pct search_calls_pct history_calls_pct edit_calls_pct") == (25, 25, 25, 25)
    assert picked(row, "read_tokens_pct search_tokens_pct edit_tokens_pct") == (75, 12.5, 0)
    assert row["questions_asked_most"] == "symbol-search 50%, diff 25%"


def test_the_bootstrap_s_medians_shares_and_files(tmp_path, report):
    in_shop(tmp_path, 1).say(WARM_UP).read_file("README.md").read_file("a.js").task("review").reply().save()
    in_shop(tmp_path, 2).say(WARM_UP).read_file("README.md").task("review").reply().save()
    in_shop(tmp_path, 3).launch("review", input=300).save()
    row = report("bootstrap")["review"]
    assert picked(row, "sessions of_sessions median_calls median_units") == (2, 3, 1.5, 150)
    # Of 1,000 units: README.md is carried 3 + 2 times and a.js twice, at 10 units each.
    assert picked(row, "own_pct carried_pct") == approx((30, 7))
    assert row["files_read_most"] == "README.md (2, 5.0%), a.js (1, 2.0%)"


class TestRereads:
    def test_by_kind_with_reads_per_pair_and_what_unchanged_repeats_carry(self, tmp_path, report):
        issue = f"curl -s {PROXY}/issues/LIN-1"
        in_shop(tmp_path, 1).launch("plan").bash(issue, "x" * 260).read_file("a.js").read_file("docs/b.md").save()
        later = in_shop(tmp_path, 2, start=at(1)).launch("review").bash(issue, "x" * 260)
        later.read_file("a.js").read_file("a.js").reply(input=1200).save()
        rows = report("rereads", "--by", "kind")
        names = "reads pairs reads_per_pair repeat_pair_pct repeat_token_pct unchanged_carried_pct"
        # The two repeats of a.js are carried by 2 turns and 1: 300 tokens, of windows that add up to 2,000.
        assert picked(rows["code"], names) == approx((3, 2, 1.5, 50, 200 / 3, 15))
        assert picked(rows["ticket"], names) == (2, 2, 1, 50, 50, 0)
        assert picked(rows["docs"], names) == (1, 1, 1, 0, 0, 0)
        assert report("rereads")["review"]["unchanged_carried_pct"] == approx(100 * 300 / 1600)

    def test_later_beats_within_a_session(self, tmp_path, report):
        session = Transcript(tmp_path).say("One.").read_file("a.js").read_file("a.js").edit("a.js").say("Two.")
        session.read_file("a.js").read_file("b.js").read_file("b.js").read_file("c.js").save()
        assert picked(report("rereads")["all"], "later_beat_reads later_beat_repeat_pct") == (4, 25)

    def test_the_median_ticket_leaves_out_those_with_one_reader(self, tmp_path, report):
        for number, again in enumerate(("bcd", "abc", "aaa")):
            in_shop(tmp_path, number, f"LIN-{number}").launch("plan").read_file("a").save()
            later = in_shop(tmp_path, 10 + number, f"LIN-{number}", start=at(1)).launch("review")
            for name in again:
                later.read_file(name)
            later.save()
        in_shop(tmp_path, 20, "LIN-9").launch("plan").read_file("a").save()
        row = report("rereads")["all"]
        assert picked(row, "tickets ticket_q1_pct ticket_median_pct ticket_q3_pct") == (3, 12.5, 25, 50)


class TestSensitivity:
    REFINDING = "refind_strict_pct refind_broad_pct"

    def test_each_rule_on_one_review(self, tmp_path, report):
        issue = f"curl -s {PROXY}/issues/LIN-1"
        plan = in_shop(tmp_path, 1).launch("plan").bash(issue, "t").read_file("a.js").bash("sed -n 1,9p b.js", "b")
        plan.save()
        review = in_shop(tmp_path, 2, start=at(1)).say(WARM_UP).reply().task("review").bash(issue, "x" * 100)
        review.read_file("a.js", "x" * 200).bash("sed -n 50,60p b.js", "x" * 300).bash("jq -n 1", "1")
        review.read_file("new.js", "x" * 400).bash("npm test", input=300).save()
        # Of 1,000 units, 700 orient, and 100 of those are the bootstrap. Under one rule, `jq` is productive after 500.
        rows = report("sensitivity", "--role", "review")
        assert {key: picked(row, self.REFINDING) for key, row in rows.items()} == {
            "default": approx((35, 42)),
            "no-bootstrap": approx((30, 36)),
            "by-calls": approx((35, 52.5)),
            "files-only": approx((35, 35)),
            "same-lines": approx((14, 21)),
            "merge-time": approx((35, 42)),
            "own-ticket": approx((35, 42)),
            "uniform": approx((50 * 5 / 6, 50)),
        }
        assert picked(rows["default"], "lower_pct upper_pct upper_ci_low_pct") == (30, 70, None)
        assert picked(rows["uniform"], "lower_pct upper_pct") == (30, 50)

    def test_a_commit_made_before_a_read_but_merged_after_it(self, tmp_path, tmp_path_factory, report):
        checkout = Checkout(tmp_path_factory.mktemp("git") / "shop")
        checkout.commit({"a.js": "1"})
        checkout.git("switch", "--create", "side")
        checkout.commit({"a.js": "2"}, hours=-1)
        checkout.git("switch", "main")
        checkout.git("merge", "--no-ff", "--no-edit", "side", at=at(1))
        in_shop(tmp_path, 1).launch("plan").read_file("a.js").save()
        in_shop(tmp_path, 2, start=at(2)).launch("review").read_file("a.js").bash("npm test").save()
        rows = report("sensitivity", "--checkout", checkout.folder)
        assert picked(rows["default"], self.REFINDING) == (40, 40)
        assert picked(rows["merge-time"], self.REFINDING) == (0, 40)

    def test_settling_a_few_sessions_at_a_time_changes_nothing(self, tmp_path, report, monkeypatch):
        for number in range(5):
            session = in_shop(tmp_path, number, start=at(number)).launch("review").read_file("a.js")
            session.bash("jq -n 1", "1").read_file("b.js").bash("npm test", input=100 * number).save()
        at_once = report("sensitivity")
        monkeypatch.setattr("harbour_tui.analysis.orientation.sensitivity._SESSIONS_PER_BATCH", 2)
        assert report("sensitivity") == at_once and at_once["uniform"]["refind_broad_pct"] > 0

    def test_a_beat_on_another_ticket(self, tmp_path, report):
        in_shop(tmp_path, 1, "LIN-2").launch("plan").read_file("a.js").save()
        session = in_shop(tmp_path, 2, start=at(1)).launch("review").bash("npm test")
        session.task("review", ticket="LIN-2").read_file("a.js").bash("npm test", input=400).save()
        rows = report("sensitivity")
        assert (rows["default"]["refind_broad_pct"], rows["own-ticket"]["refind_broad_pct"]) == (20, 0)

    @pytest.mark.parametrize(("tickets", "has_interval"), [(4, False), (5, True)])
    def test_tickets_are_resampled_not_sessions(self, tmp_path, report, tickets, has_interval):
        for number in range(10):
            session = in_shop(tmp_path, number, f"LIN-{number % tickets}").launch("review", input=10 + 50 * number)
            session.bash("npm test").save()
        row = report("sensitivity")["default"]
        assert row["tickets"] == tickets and (row["lower_ci_low_pct"] is not None) == has_interval


def test_a_resampled_interval_is_the_binomial_one_and_repeats():
    clusters = pl.DataFrame({"whole": [1] * 100, "half": [0, 1] * 50, "all": [1] * 100})
    ends = resampled_shares(clusters, "whole", draw_rows(clusters.height))
    assert ends["half"].to_list() == approx([40, 60], abs=1.1) and ends["all"].to_list() == [100, 100]
    assert ends.equals(resampled_shares(clusters, "whole", draw_rows(clusters.height)))
