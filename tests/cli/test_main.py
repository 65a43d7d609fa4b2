"""The entry point, and the dashboard as a command."""

import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from harbour_tui.cli.commands.screenshot import PANES
from harbour_tui.cli.main import all_commands
from harbour_tui.ui.panes.catalogue import PANES as DRAWN
from harbour_tui.ui.panes.catalogue import TABS, pane_class


def test_version(cli):
    assert version("harbour-tui") in cli("--version").out


def test_the_help_cuts_no_summary_short(cli):
    commands = cli("--help").out.partition("See where the money went:")[2].partition("Options:")[0]
    assert "doctor" in commands
    assert "..." not in commands


def jobs_in(help_text):
    jobs = re.findall(r"^(\w[\w ,]+):\n((?:  .*\n)+)", help_text.partition("Options:")[0], re.MULTILINE)
    return {job: re.findall(r"^  (\S.*?)  ", rows, re.MULTILINE) for job, rows in jobs}


def test_the_help_lists_every_command_once_under_a_job(cli):
    listed = [row.removesuffix(" NAME") for rows in jobs_in(cli("--help").out).values() for row in rows]
    assert sorted(row for row in listed if " " not in row) == sorted(all_commands().keys() - {"dashboard"})


@pytest.mark.parametrize(("command", "others"), [([], {"benchmark", "questions"}), (["report"], set())])
def test_everyday_jobs_come_first_and_the_studies_last(cli, command, others):
    jobs = jobs_in(cli(*command, "--help").out)
    studies = {"finder", "backtest", "sensitivity", "bootstrap", "steps", "children", "handoffs", "thresholds"}
    assert next(iter(jobs)) == "See who needs you"
    assert {row.removeprefix("report ") for row in list(jobs.values())[-1]} == studies | others


@pytest.mark.parametrize("given", [[], ["useage"]])
def test_a_missing_or_wrong_report_lists_them_by_job(cli, given):
    told = cli("report", *given).err
    assert ("Did you mean usage?" in told) == bool(given)
    assert told.splitlines()[-2] == "  Reproduce the published studies:"


def test_a_command_takes_the_short_option_for_help(cli):
    assert cli("export", "-h").out.startswith("Usage: harbour-tui export")


def test_the_manual_names_every_command_and_option():
    manual = (Path(__file__).parents[2] / "docs" / "cli.md").read_text(encoding="utf-8")
    options = {name for c in all_commands().values() for p in c.params for name in p.opts if name.startswith("-")}
    assert (all_commands().keys() - {"dashboard"} | options) - set(re.findall(r"[` ]([\w-]+)", manual)) == set()


def test_with_no_terminal_it_says_what_to_run_instead(cli):
    outcome = cli("--demo")
    assert outcome.status == 1
    assert "harbour-tui screenshot live" in outcome.err


def test_a_mistyped_command_is_not_taken_for_a_path(cli):
    outcome = cli("reprot", "usage")
    assert outcome.status == 2
    assert "Did you mean `harbour-tui report`?" in outcome.err


def test_every_pane_with_a_tab_can_be_drawn():
    assert set(PANES) == {name for name in DRAWN if pane_class(name).TAB}
    assert {pane_class(name).TAB for name in PANES} == TABS.keys()
    assert all(tab == pane_class(name).TAB for tab, name in TABS.items())


@pytest.mark.parametrize(
    ("given", "status", "told"),
    [(("--size", "big"), 2, "like 120x40"), (("-o", "a.png"), 2, ".svg"), (("-o", "no/such/a.txt"), 1, "no/such")],
)
def test_a_screenshot_that_cannot_be_made_says_why(cli, given, status, told):
    outcome = cli("screenshot", "levers", "--demo", *given)
    assert outcome.status == status
    assert told in outcome.err


@pytest.mark.parametrize(("typed", "offered"), [("re", "report"), ("report or", "orientation"), ("--de", "--demo")])
def test_completion(cli, monkeypatch, typed, offered):
    monkeypatch.setenv("_HARBOUR_TUI_COMPLETE", "bash_complete")
    monkeypatch.setenv("COMP_WORDS", f"harbour-tui {typed}")
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split())))
    assert cli().out.split() == [f"plain,{offered}"]


def test_the_command_line_starts_without_the_heavy_libraries():
    probe = "import sys, harbour_tui.cli.main; sys.exit(bool({'polars', 'textual'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", probe]).returncode == 0
