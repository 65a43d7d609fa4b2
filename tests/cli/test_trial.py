import json
import subprocess
from datetime import timedelta

import pytest
from pytest import approx

from harbour_tui.cli import hook_jobs
from harbour_tui.host import hook
from harbour_tui.host.trial import arm_of, digest
from tests.host.given import NOW, run, write_settings
from tests.transcript import START, Transcript, session_id

TICKETS = [f"ENT-{number}" for number in range(1, 21)]


def when(**later):
    return (START + timedelta(**later)).isoformat()


def arm(key, name="t"):
    return arm_of(digest(name, key))


def work(folder, number, branch, hours, tokens=1000, prompt="Go.", **how):
    session = Transcript(folder, number, branch=branch, start=START + timedelta(hours=hours), **how)
    return session.say(prompt).read_file("lib/tide.py", input=tokens).edit("lib/tide.py", input=tokens).save()


@pytest.fixture
def projects(scratch_home):
    (folder := scratch_home / "claude" / "projects").mkdir(parents=True, exist_ok=True)
    return folder


@pytest.fixture
def standing(cli, projects):
    return lambda **later: cli("report", "trials", "--now", when(**later), "--format", "json").rows["t"]


def test_the_verdict_waits_for_the_planned_units_and_then_stands(cli, projects, standing):
    assert cli("trial", "start", "t", "--size", "20", "--now", when(hours=0)).status == 0
    work(projects, 90, "ENT-90", -5)
    work(projects, 91, "ENT-90", 1, 90_000)  # it began before the trial
    for number, ticket in enumerate(TICKETS, 1):
        work(projects, number, ticket, number, 500 if arm(ticket) == "b" else 1000)
    early = standing(hours=10.5)
    assert (early["verdict"], early["units_a"] + early["units_b"], early["low_pct"]) == ("running", 10, None)
    assert standing(hours=43)["verdict"] == "running"
    final = standing(hours=45)
    assert (final["verdict"], final["units_b"]) == ("lower", sum(arm(ticket) == "b" for ticket in TICKETS))
    assert (final["change_pct"], final["sessions_per_unit_b"], final["treated_b"]) == (approx(-50), 1, None)
    for number, ticket in enumerate([*TICKETS, "ENT-21", "ENT-22"], 30):
        work(projects, number, ticket, 50, 90_000 if arm(ticket) == "b" else 1)
    assert standing(days=30) == final


def test_a_unit_that_is_still_worked_on_holds_the_verdict_for_two_weeks_at_most(cli, projects, standing):
    cli("trial", "start", "t", "--size", "10", "--now", when(hours=0))
    for number, ticket in enumerate(TICKETS[:10], 1):
        work(projects, number, ticket, number)
    for number in range(1, 20):
        work(projects, 30 + number, "ENT-1", 22 * number)
    assert standing(days=14)["verdict"] == "running"
    assert standing(days=16)["verdict"] == "unclear"


def test_spend_to_productive_leaves_out_the_work_itself(cli, projects, standing):
    cli("trial", "start", "t", "--size", "20", "--figure", "spend-to-productive", "--now", when(hours=0))
    for number, ticket in enumerate(TICKETS, 1):
        session = work(projects, number, ticket, number, 2000 if arm(ticket) == "b" else 1000)
        session.reply(input=50_000 * (arm(ticket) == "a")).save()
    assert (standing(days=3)["verdict"], standing(days=3)["change_pct"]) == ("higher", approx(100))


def test_a_trial_that_is_stopped_short_is_unclear(cli, projects):
    cli("trial", "start", "007", "--size", "20", "--now", "2020-01-01")
    assert cli("trial", "stop", "007").status == 0
    assert {cli("trial", "arm", "007", f"ENT-{number}").out for number in range(9)} == {"a\n"}
    assert cli("report", "trials", "--format", "json").rows["007"]["verdict"] == "unclear"
    assert "already a trial called 007" in cli("trial", "start", "007").err


def test_a_long_trial_says_so_and_what_a_month_could_detect(cli, projects):
    for number, ticket in enumerate(TICKETS, 1):
        work(projects, number, ticket, 36 * number, 100 * 2 ** (number % 8))
    said = cli("trial", "start", "t", "--now", when(days=31)).out
    assert "21 a month" in said
    assert "may miss a smaller one.\nOne that took a month could only show a saving of" in said
    assert said.index("A verdict would take") < said.index("trial arm t KEY") < said.index("report trials")


def test_a_trial_that_the_hook_runs_gives_the_command_that_installs_it(cli, projects):
    assert "`harbour-tui setup claude-code --apply`" in cli("trial", "start", "t", "--give", "pointers").out


@pytest.mark.parametrize(
    ("args", "message"),
    [
        *((f"start t --size {size}", f"--size {size} is not a whole number") for size in ("0", "-4", "2.5", "many")),
        *((f"start t --detect {saving}", "not a percentage") for saving in ("0", "100", "nan")),
        ("start t --give-file nowhere.md", "nowhere.md: cannot be read"),
        ("start t --give pointers --give-file x", "not both"),
        ("stop t", "No trial called t"),
        ("arm t ENT-1", "No trial called t"),
        ("arm t ", "KEY is empty"),
    ],
)
def test_a_mistake_is_named(cli, args, message):
    outcome = cli("trial", *args.split(" "))
    assert outcome.status and message in outcome.err and not outcome.out


def test_arm_starts_without_the_command_line(cli, projects):
    cli("trial", "start", "t")
    done = run("trial", "arm", "t", "ENT-1", python=("-X", "importtime"))
    assert (
        done.stdout.decode().split() == [arm("ENT-1")] and b"click" not in done.stderr and b"polars" not in done.stderr
    )


@pytest.fixture
def starts(tmp_path, capsys):
    """Returns what the model gets as a session starts on a branch."""
    subprocess.run(["git", "init", "-q", app := tmp_path / "app"], check=True)

    def given(branch, number):
        (app / ".git" / "HEAD").write_text(f"ref: refs/heads/{branch}\n")
        hook_jobs.start(str(app), session_id(number))
        return capsys.readouterr().out

    return given


def test_only_arm_b_gets_the_pointers_though_they_are_on_for_all(cli, projects, starts):
    write_settings("[hook]\npointers = true")
    a, b = (next(ticket for ticket in TICKETS if arm(ticket) == wanted) for wanted in "ab")
    work(projects, 1, a, 1), work(projects, 2, b, 2)
    cli("trial", "start", "t", "--give", "pointers", "--now", when(hours=0))
    assert starts(f"me/{a.lower()}", 3) == "" and "- lib/tide.py" in starts(f"me/{b.lower()}", 4)
    cli("trial", "stop", "t")
    assert "- lib/tide.py" in starts(a, 5)


def test_the_report_counts_the_units_that_the_hook_saw(cli, projects, starts, standing, tmp_path, store):
    (habits := tmp_path / "habits.md").write_text("Be brief, café.\r\n", encoding="utf-16", newline="")
    cli("trial", "start", "t", "--give-file", habits, "--now", when(hours=0))
    branches = [*["main"] * 4, *(f"tidy-{letter}" for letter in "abcd"), *(f"me/new-{n}" for n in range(4)), "ENT-1"]
    given = []
    for number, branch in enumerate(branches, 1):
        given.append(starts(branch, number))
        work(projects, number, branch, number, prompt="Work on NEW-1.")  # which the hook cannot have seen
    assert set(given) == {"", "Be brief, café."}
    row, in_b = standing(days=1), len(list(filter(None, given)))
    assert (row["units_a"], row["units_b"], row["treated_b"]) == (len(branches) - in_b, in_b, in_b)
    assert [starts(f"me/new-{n}", 50 + n) for n in range(4)] == given[8:12]  # though NEW is now a known key
    assert "tidy" not in store.with_name("trial-handouts.txt").read_text()


def test_the_hook_hands_the_text_to_the_model(cli, projects, tmp_path):
    (habits := tmp_path / "habits.md").write_text("Be brief.")
    cli("trial", "start", "t", "--give-file", habits)
    session = next(name for name in map(session_id, range(1, 20)) if arm(name) == "b")
    told = {"hook_event_name": "SessionStart", "source": "startup", "cwd": str(tmp_path), "session_id": session}
    assert json.loads(run("hook", given=told).stdout)["hookSpecificOutput"]["additionalContext"] == "Be brief."


@pytest.mark.parametrize("content", ["", "[]", '{"format": 9}', '{"format": 1, "trials": [{"name": 7}]}', "\0{"])
def test_a_file_that_cannot_be_used_is_named_and_left_alone(cli, projects, store, content):
    store.parent.mkdir(parents=True, exist_ok=True)
    (path := store.with_name("trials.json")).write_text(content)
    assert hook.answer(b'{"hook_event_name": "SessionStart", "source": "startup", "cwd": "/"}', NOW) == ""
    for args in (("trial", "start", "t"), ("trial", "arm", "t", "k"), ("report", "trials")):
        assert f"Could not use {path}" in cli(*args).err
    assert path.read_text() == content
