"""Each turn's input is a bit of its own, so a row's tokens show which turns it counts."""

from datetime import timedelta

import pytest

from harbour_tui.analysis.spend.failures import recurring_in
from tests.loading import loaded
from tests.transcript import START, Transcript, session_id

SIGNING = "error: gpg failed to sign the data"
MISSING = "<tool_use_error>File does not exist.{}</tool_use_error>"
REFUSAL = "The user doesn't want to proceed with this tool use. The tool use was rejected."


def sessions(folder, count=3, **rest):
    return [Transcript(folder, number, **rest).say("Go on.") for number in range(1, count + 1)]


def fail_to_commit(transcript, **usage):
    return transcript.bash("git commit -m x", f"Exit code 128\n{SIGNING}", error=True, **usage)


def test_a_row_costs_its_failed_turns_and_their_retries_once_each(tmp_path, report):
    for each in sessions(tmp_path):
        fail_to_commit(fail_to_commit(each, input=1), input=2).bash("git status", input=4)
        each.bash("git commit --no-gpg-sign -m x", input=8).bash("git commit -m y", input=16).save()
    (row,) = report("failures").values()
    assert (row["command"], row["error"], row["failures"], row["sessions"]) == ("git commit", SIGNING, 6, 3)
    assert (row["turns"], row["tokens"]) == (9, 3 * 11)
    assert row["cost"] == pytest.approx(report("usage")["all"]["cost"] * 11 / 31)


def test_a_later_task_or_another_file_is_no_retry(tmp_path, report):
    for each in sessions(tmp_path):
        each.edit("a.py", result="String to replace not found in file.", error=True, input=1).edit("b.py", input=2)
        each.edit("a.py", input=4)
        fail_to_commit(each, input=8).say("Next task.").bash("git commit -m y", input=16).save()
    assert {row["command"]: row["tokens"] for row in report("failures").values()} == {"Edit": 15, "git commit": 24}


def test_it_takes_three_sessions_in_the_range(tmp_path, report):
    for each in sessions(tmp_path, 2):
        fail_to_commit(fail_to_commit(each)).save()
    assert not report("failures")
    fail_to_commit(Transcript(tmp_path, 3, start=START + timedelta(days=9)).say("Go on.")).save()
    assert len(report("failures")) == 1
    assert not report("failures", "--until", (START + timedelta(days=5)).date())


def test_work_and_refusals_are_not_listed(tmp_path, report):
    for each, name in zip(sessions(tmp_path), ("Tide", "Berth", "Pilot"), strict=True):
        each.bash("go test ./...", f"Error: logged by a test that passed\n--- FAIL: Test{name} (0.1s)", error=True)
        each.bash("go test .", f"--- FAIL: TestVersion2Of{name}Tables (0.1s)", error=True)
        each.bash("node --test", f"✔ reports a failed call (1ms)\n✖ {name} (2ms)\n\u2139 fail 1", error=True)
        each.bash("rm -rf build", REFUSAL, error=True).bash("grep x y", "Exit code 1", error=True).save()
    assert not report("failures")


def test_paths_and_advice_do_not_split_a_failure(tmp_path, report):
    tries = (("a.yml", " Did you mean a.yaml?"), ("a.yml", ""), ("b.py", " Note: your directory is /srv/app."))
    for each, (name, advice) in zip(sessions(tmp_path), tries, strict=True):
        each.read_file(name, MISSING.format(advice), error=True).save()
    (row,) = report("failures").values()
    assert (row["key"], row["most_often"]) == ("Read: File does not exist.", "a.yml (2 sessions)")


@pytest.mark.parametrize("said", ["cat: {}: No such file or directory", "{}(3,1): error TS2304: Cannot find name 'x'."])
def test_a_path_needs_no_folder(tmp_path, report, said):
    for each, name in zip(sessions(tmp_path), ("a.ts", "src/b.ts", ".c.test.ts"), strict=True):
        each.bash("make", said.format(name), error=True).save()
    assert [row["sessions"] for row in report("failures").values()] == [3]


def test_a_lint_rule_is_one_failure_whichever_name_it_quotes(tmp_path, report):
    for each, name in zip(sessions(tmp_path), ("", " of `os.Chdir`", " of `f.Close`"), strict=True):
        each.bash("make lint", f"a.go:1:3: value{name} is not checked (errcheck)", error=True).save()
    assert [row["sessions"] for row in report("failures").values()] == [3]


def test_a_chain_goes_with_the_part_that_fails_alone(tmp_path, report):
    runs = (("make lint", ""), ("make fmt && make lint", "[lint:go] "), ("make fmt && make lint && make test", ""))
    for each, (command, task) in zip(sessions(tmp_path), runs, strict=True):
        each.bash(command, f"{task}cmd/a.go:{each.number}:3: value is not checked (errcheck)", error=True).save()
    assert list(report("failures")) == ["make lint: <path> value is not checked (errcheck)"]


@pytest.mark.parametrize("verdict", ["husky - pre-commit script failed (code {})", "ruff..........Failed"])
def test_a_commit_hook_is_one_failure_whatever_it_found(tmp_path, report, verdict):
    for each, found in zip(sessions(tmp_path), ("unused name", "long line", "bare except"), strict=True):
        each.bash("git commit -m x", f"a.py:1:1: {found}\n{verdict.format(each.number)}", error=True).save()
    assert [row["sessions"] for row in report("failures").values()] == [3]


def test_an_export_gives_the_same_rows_or_says_that_it_has_no_text(tmp_path, cli):
    for each in sessions(tmp_path / "projects"):
        fail_to_commit(each).save()
    for name, options in (("whole", ()), ("bare", ("--no-text",))):
        assert cli("export", tmp_path / name, tmp_path / "projects", *options).status == 0
    own, whole, bare = (
        cli("report", "failures", tmp_path / name, "--format", "json", "--no-store")
        for name in ("projects", "whole", "bare")
    )
    assert whole.rows == own.rows != {}
    assert "leaves out" not in whole.err
    assert not bare.rows
    assert "3 sessions exported with no text" in bare.err


def test_a_session_is_held_against_the_recent_ones(tmp_path):
    days = {1: 0, 2: 1, 3: 100, 4: 101}
    for number, day in days.items():
        fail_to_commit(Transcript(tmp_path, number, start=START + timedelta(days=day)).say("Go on.")).save()
    dataset = loaded(tmp_path).dataset

    def others(number):
        sid = dataset.sessions.filter(session=session_id(number))["sid"].item()
        return [(each.other_sessions, len(each.calls)) for each in recurring_in(dataset, sid, START + timedelta(200))]

    assert (others(1), others(4)) == ([(2, 1)], [])


def test_most_often_stands_under_its_row_where_it_adds_something(tmp_path, cli):
    for each in sessions(tmp_path):
        each.read_file("a.yml", MISSING.format(""), error=True)
        each.bash("make lint", "Exit code 1\nerror: unused import", error=True).save()
    lines = cli("report", "failures", tmp_path).out.splitlines()
    (at,) = (at for at, line in enumerate(lines) if "most often" in line)
    assert (lines[at - 1].split(":")[0], lines[at]) == ("Read", "  most often: a.yml (3 sessions)")
