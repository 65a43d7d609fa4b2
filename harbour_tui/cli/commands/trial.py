"""`harbour-tui trial`."""

import math
from datetime import UTC
from pathlib import Path

import click

from harbour_tui.cli.empty_values import CheckedGroup
from harbour_tui.cli.options import USER_PATH, Options, paths_argument, shared_options
from harbour_tui.cli.output import load_and_warn, warn
from harbour_tui.errors import BadUsageError, UserError
from harbour_tui.host.trial import FEWEST_UNITS, FIGURES, MOST_UNITS, POINTERS, SPEND, TEXT, Trial
from harbour_tui.host.trial_files import arm_in
from harbour_tui.settings.locations import default_store_path
from harbour_tui.text.display import safe

_LONGEST_TEXT = 10_000  # characters. Claude Code gives the model only the start of a hook's longer output.
_LONGEST_NAME = 100


@click.group(
    cls=CheckedGroup,
    epilog="""\b
Examples:
  harbour-tui trial start pointers --give pointers
  harbour-tui trial arm pointers LIN-3200
  harbour-tui report trials""",
)
def trial() -> None:
    """Try a change on half of the work, to see if it saves.

    The halves are its arms: b gets the change, and a does not. `report trials` gives the verdict.
    """


@trial.command()
@click.argument("name")
@paths_argument
@click.option("--give", type=click.Choice([POINTERS], case_sensitive=False), help="Have the hook hand these to arm b.")
@click.option("--give-file", type=USER_PATH, metavar="FILE", help="Or this text, as it is now.")
@click.option("--figure", type=click.Choice(FIGURES, case_sensitive=False), default=SPEND, help="What is compared.")
@click.option("--size", metavar="N", help="How many pieces of work it takes, in both arms together.")
@click.option("--detect", metavar="PERCENT", help="Or size it from your history, to find this saving. Default: 20.")
@shared_options
def start(
    options: Options,
    name: str,
    give: str | None,
    give_file: Path | None,
    figure: str,
    size: str | None,
    detect: str | None,
) -> None:
    """Start a trial, and say how long it will take."""
    from harbour_tui.analysis.core.selection import Selection
    from harbour_tui.analysis.trials.planning import USUAL_SAVING_PCT, TrialForecast, how_it_runs
    from harbour_tui.host.setup import what_is_missing
    from harbour_tui.store.trials import Trials

    if give and give_file:
        raise BadUsageError("Give --give or --give-file, not both.")
    if size and detect:
        raise BadUsageError("Give --size or --detect, not both.")
    if not name.isprintable() or len(name) > _LONGEST_NAME:
        raise BadUsageError(f"A trial's name must be one line of at most {_LONGEST_NAME} printable characters.")
    planned, saving = _size(size) if size else 0, _percent(detect) if detect else USUAL_SAVING_PCT
    text = _text_of(give_file) if give_file else ""
    new = Trial(name, options.query.now.astimezone(UTC), planned, figure, TEXT if text else give, text)
    with options.inputs() as inputs:
        dataset = load_and_warn(options, inputs, git=False).dataset
        forecast = TrialForecast.of(dataset, new, Selection.of(dataset, options.query).sessions)
    new = new._replace(planned=planned or forecast.size_for(saving))
    Trials(inputs.store).start(new)
    started = f"Started the trial {name}." if inputs.store else f"With no store, the trial {name} is not started."
    verdict = "The verdict will show in `harbour-tui report trials`, and on the dashboard's Changes pane."
    print(started, *forecast.sentences(new.planned), "", how_it_runs(name, new.gives), "", verdict, sep="\n")
    if inputs.store and new.gives and (missing := what_is_missing()):
        warn(f"No work gets the change yet. {missing}")


@trial.command()
@click.argument("name")
@click.argument("key")
def arm(name: str, key: str) -> None:
    """Print a or b: the arm of a ticket, of REPO@BRANCH, or of a session's id."""
    print(arm_in(default_store_path(), name, key))


@trial.command()
@click.argument("name")
@shared_options
def stop(options: Options, name: str) -> None:
    """Stop a trial. No more work joins it, the hook hands out nothing more, and `trial arm` prints a."""
    from harbour_tui.store.trials import Trials

    with options.inputs() as inputs:
        Trials(inputs.store).stop(name, options.query.now.astimezone(UTC))
    print(f"Stopped the trial {safe(name)}. `harbour-tui report trials` still lists it.")


def _size(given: str) -> int:
    try:
        size = int(given.replace(",", ""))
    except ValueError:
        size = 0
    if not FEWEST_UNITS <= size <= MOST_UNITS:
        raise BadUsageError(
            f"--size {given} is not a whole number from {FEWEST_UNITS} to {MOST_UNITS:,}. It counts the pieces of work "
            "in both arms, and a verdict needs five in each."
        )
    return size


def _percent(given: str) -> float:
    try:
        percent = float(given.removesuffix("%"))
    except ValueError:
        percent = math.nan
    if not 1 <= percent <= 99:
        raise BadUsageError(f"--detect {given} is not a percentage from 1 to 99. For a saving of a fifth, give 20.")
    return percent


def _text_of(path: Path) -> str:
    from harbour_tui.text.files import read_text

    text = read_text(path).strip()
    if not text:
        raise UserError(f"{path}: it is empty, so there is nothing to try.")
    if "\0" in text:
        raise UserError(f"{path}: it is not a text file. Save it as plain text or Markdown.")
    if len(text) > _LONGEST_TEXT:
        raise UserError(f"{path}: it has {len(text):,} characters, and a hook can hand over only {_LONGEST_TEXT:,}.")
    return text
