"""Answers `trial arm`. A launcher runs it before each session, so it starts without the other commands."""

import sys

from harbour_tui.errors import UserError
from harbour_tui.host.trial import arm_of, digest
from harbour_tui.host.trial_files import read_trials, trial_named
from harbour_tui.settings.locations import default_store_path


def print_arm(name: str, key: str) -> None:
    # A misspelt name would give other arms than the report counts, so the trial must be known.
    trial = trial_named(name, read_trials(default_store_path()))
    # Or a launcher would go on making the change for half of all work.
    sys.stdout.write("a\n" if trial.stopped else f"{arm_of(digest(trial.name, key))}\n")


def try_print_arm(args: list[str]) -> bool:
    """Answers a plain `NAME KEY`. It leaves anything else, and every mistake, to the command line proper."""
    if len(args) != 2 or any(arg.startswith("-") or not arg.strip() for arg in args):
        return False
    try:
        print_arm(*args)
    except UserError:
        return False
    return True
