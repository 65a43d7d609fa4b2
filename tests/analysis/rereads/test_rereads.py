"""Reads that repeat another session's on the same ticket. Session N starts N hours after START."""

import os
import subprocess
from datetime import timedelta

import pytest

from harbour_tui.analysis.core.repeats import read_verdict, with_overlap
from harbour_tui.engine.inputs import Inputs
from harbour_tui.engine.loader import load
from harbour_tui.settings.model import Settings
from tests.transcript import PROXY, START, Harbour


def session(folder, number, kind="implementation", ticket="LIN-1"):
    return Harbour(folder, number, ticket, start=START + timedelta(hours=number)).launch(kind)


def verdicts(folder, **checkouts):
    reads = load(Inputs((folder,), checkouts=checkouts), Settings()).dataset.reads
    return with_overlap(reads, reads).select(read_verdict())["verdict"].to_list()


def test_only_another_sessions_earlier_read_on_the_same_ticket_makes_a_repeat(tmp_path):
    session(tmp_path, 1).read_file("a").read_file("a").wait(hours=9).read_file("a").save()
    session(tmp_path, 2, ticket="LIN-2").read_file("a").save()
    session(tmp_path, 3).bash("cat a; git show main:a; grep x a; cat /tmp/a").save()
    assert verdicts(tmp_path) == ["first", "first", "first", "unchanged", "unchanged", "first"]


def test_sessions_with_no_ticket_repeat_nothing(tmp_path):
    for number in (1, 2):
        Harbour(tmp_path, number, start=START + timedelta(hours=number)).say("Look").read_file("a").save()
    assert verdicts(tmp_path) == ["first", "first"]


def test_a_read_is_charged_to_its_beats_ticket_and_a_subagents_to_its_session(tmp_path):
    first = session(tmp_path, 1).task("review", ticket="LIN-2").save()
    first.subagent("a").read_file("a").save()
    session(tmp_path, 2).read_file("a").save()
    session(tmp_path, 3, ticket="LIN-2").read_file("a").save()
    assert verdicts(tmp_path) == ["first", "first", "unchanged"]


def test_a_tickets_issue_and_brief_are_one_thing_that_is_never_unchanged(tmp_path):
    session(tmp_path, 1).bash(f"curl {PROXY}/issues/LIN-1").save()
    session(tmp_path, 2).bash(f"curl {PROXY}/brief/LIN-1").save()
    assert verdicts(tmp_path) == ["first", "again"]


def test_an_edit_counts_only_since_the_latest_of_the_others_first_reads(tmp_path):
    session(tmp_path, 1).read_file("a").edit("a").save()
    session(tmp_path, 2).read_file("a").save()
    session(tmp_path, 3, ticket="LIN-2").edit("a").save()
    session(tmp_path, 4).read_file("a").edit("a").read_file("a").save()
    assert verdicts(tmp_path) == ["first", "changed", "unchanged", "changed"]


def test_a_repeat_of_other_lines_is_told_apart(tmp_path):
    session(tmp_path, 1).bash("sed -n 1,50p a").save()
    session(tmp_path, 2).bash("sed -n 51,90p a").bash("sed -n 50,60p a").bash("tail a").save()
    assert verdicts(tmp_path) == ["first", "other-lines", "unchanged", "unchanged"]


@pytest.fixture
def checkout(tmp_path_factory):
    """`a` changed on main between sessions 1 and 2, `b` on a branch, and `c` on main afterwards."""
    folder = tmp_path_factory.mktemp("checkouts") / "app"
    folder.mkdir()

    def git(*args, hours=0):
        times = {
            "GIT_COMMITTER_DATE": (START + timedelta(hours=hours)).isoformat(),
            "GIT_AUTHOR_DATE": "2020-01-01T00:00",
        }
        named = ("git", "-c", "user.name=x", "-c", "user.email=x@example.com", *args)
        subprocess.run(named, cwd=folder, env=os.environ | times, check=True, capture_output=True)

    git("init", "-b", "main")
    for file, hours in (("a", 1.5), ("c", 2.5), ("b", 1.5)):
        if file == "b":
            git("checkout", "-b", "side")
        (folder / file).write_text(file)
        git("add", file)
        git("commit", "-m", file, hours=hours)
    return folder


def test_a_commit_on_main_changes_a_file_by_committer_time(tmp_path, checkout, report):
    for number in (1, 2):
        session(tmp_path, number).bash("cat a b c").save()
    assert verdicts(tmp_path, app=checkout)[3:] == ["changed", "unchanged", "unchanged"]
    checked, unchecked = report("rereads", "--checkout", checkout)["all"], report("rereads")["all"]
    assert (checked["file_unchanged_pct"], checked["unchanged_is_upper_bound"]) == (pytest.approx(100 * 2 / 6), False)
    assert (unchecked["file_unchanged_pct"], unchecked["unchanged_is_upper_bound"]) == (50, True)


def test_refinding_under_a_filter_is_judged_against_all_that_is_loaded(tmp_path, report):
    earlier = Harbour(tmp_path).say("# LIN-1 · plan\n\nSummarise this project briefly").read_file("same")
    earlier.task("plan").read_file("edited").edit("edited").save()
    t = Harbour(tmp_path, 2, start=START + timedelta(hours=1))
    t.say("# LIN-1 · implementation\n\nSummarise this project briefly").read_file("same").task("implementation")
    t.bash("cat same edited", "x" * 200).read_file("new", "x" * 300)  # 400 units so far, and 200 of 500 bytes repeat
    t.edit("new").read_file("same").task("wake", input=300).read_file("same").save()  # 1,000 units in all
    row = report("orientation", "--role", "implementation")["all"]
    assert (row["refind_strict_pct"], row["refind_broad_pct"]) == pytest.approx((8, 16))
    row = report("rereads", "--role", "implementation")["all"]
    assert (row["orientation_reads"], row["orientation_repeat_pct"], row["file_pairs"]) == (4, 75, 3)
