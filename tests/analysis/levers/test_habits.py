"""Each of these findings is seen for one person alone, and is gone once it has been followed."""

import pytest
from pytest import approx

from harbour_tui.analysis.replay.changes import SetCacheLifetime
from harbour_tui.frames.commits import RepoHistory
from tests.analysis.levers.test_findings import Session, plan_of, replay_of

NOTICE = "<task-notification><task-id>b1</task-id><status>completed</status></task-notification>"


def marked(session, **fields):
    for line in session.lines:
        line.update(fields)
    return session


def notified(session):
    session.work(1).say(NOTICE).cached = 0
    return session.work(1)


def failing(command, error):
    """The error's size varies, as it does with a path or a time in it."""
    return lambda session: session.bash(command, f"Exit code 1\n{error}" + "\n" * session.number, error=True)


HABITS = {
    "valid-rewrites:everyone": notified,
    "effort:everyone": lambda session: marked(session.work(1), effort="xhigh"),
    "stale-install:user-a": lambda session: marked(session.work(1), version=f"2.1.{17 if session.number % 2 else 37}"),
    "extra-turns:edits in a row": lambda session: session.work(6),
    "extra-turns:failing jq": failing("cat a.json | jq .", "bash: line 1: jq: command not found"),
    "extra-turns:failing git commit": failing("git commit -m x", "husky - pre-commit script failed (code 1)"),
    "extra-turns:failing a.yml": lambda session: session.read_file("a.yml", "File does not exist.", error=True),
}


def findings_of(folder):
    return {each.key: each for each in plan_of(folder).findings}


@pytest.mark.parametrize("key", HABITS)
def test_a_habit_is_worth_a_trial_until_it_stops(tmp_path, key):
    for number in range(10):
        HABITS[key](Session(tmp_path, number)).save()
    assert [(each.key, each.kind) for each in findings_of(tmp_path).values() if each.key in HABITS] == [(key, "trial")]
    for number in range(10, 18):
        marked(Session(tmp_path, number).work(), effort="high" if key.startswith("effort") else None).save()
    assert not findings_of(tmp_path).keys() & HABITS.keys()


def test_valid_rewrites_are_given_by_trigger_and_version_and_apart_from_idle_ones(tmp_path):
    for number in range(5):
        notified(Session(tmp_path, number)).pause(10).work(1).save()
    findings, replay = findings_of(tmp_path), replay_of(tmp_path)
    valid = findings["valid-rewrites:everyone"]
    assert valid.saving("cost") == approx(5 * 20_000 * (6.25 - 0.5) / 1e6)
    assert "100% at a background task's notification" in valid.evidence and "% on 2.1.200" in valid.evidence
    # With an hour's cache, those same tokens would have been written at $10.
    both = replay.savings([valid.change, SetCacheLifetime(3600)])["cost"].sum()
    assert both == approx(replay.savings([SetCacheLifetime(3600)])["cost"].sum() + 5 * 20_000 * (10 - 0.5) / 1e6)


def test_failures_are_one_row_without_those_that_are_the_agents_own_work(tmp_path):
    for number in range(3):
        session = Session(tmp_path, number).read_file("new.py", "File does not exist.", error=True).edit("new.py")
        failing("npm test", "FAIL tides.test.js")(failing("git commit -m x", "nothing to commit")(session))
        HABITS["extra-turns:failing jq"](HABITS["extra-turns:failing a.yml"](session)).save()
    (row,) = (each for each in findings_of(tmp_path).values() if each.lever == "extra-turns")
    assert (row.key, row.target) == ("extra-turns:failures", "failing a.yml, failing jq")


def test_effort_is_a_group_and_its_bound_is_the_output_at_that_effort(tmp_path, report):
    for number, level in enumerate([None, "low", *["high"] * 5]):
        marked(Session(tmp_path, number).work(2), effort=level).save()
    turns = {key: row["turns"] for key, row in report("usage", "--by", "effort").items()}
    assert turns == {"high": 10, "low": 2, "unknown": 2, "all": 14}
    row = report("levers", "--by", "target")["effort:everyone"]
    assert (row["likely_cost"], row["high_cost"]) == (None, approx(10 * 100 * 25 / 1e6))
    assert '"effortLevel": "medium"' in row["action"]


@pytest.mark.parametrize(("said", "is_found"), [("Run the tests in parallel.", True), ("Batch your edits.", False)])
def test_edits_in_a_row_are_not_advised_on_where_the_memory_file_does(tmp_path, said, is_found):
    for number in range(5):
        Session(tmp_path, number).work(6).save()
    plan = plan_of(tmp_path, history=RepoHistory(instructions={"app": {"CLAUDE.md": said}}))
    assert any(each.target == "edits in a row" for each in plan.findings) == is_found
