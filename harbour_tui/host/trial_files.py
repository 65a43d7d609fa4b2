"""The two small private files beside the store that hold the trials, and what the hook has handed out."""

import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from harbour_tui.errors import UserError, suggest
from harbour_tui.host.trial import FEWEST_UNITS, FIGURES, MOST_UNITS, POINTERS, TEXT, Handout, Trial, arm_of, digest

FORMAT = 1
TRIALS, HANDOUTS = "trials.json", "trial-handouts.txt"
_HANDOUT = r"([0-9a-f]{16}) ([0-9a-f]{16}) ([0-9a-f]{16}) ([01])"


def read_trials(store: Path) -> tuple[Trial, ...]:
    path = store.with_name(TRIALS)
    try:
        if not path.is_file() and path.exists():  # a pipe would never end
            raise UserError(f"Could not use {path}: it is not a file.")
        content = json.loads(path.read_bytes())
        if content["format"] > FORMAT:
            raise UserError(f"Could not use {path}: a newer release of harbour-tui wrote it. Upgrade this one.")
        return tuple(map(_trial, content["trials"]))
    except FileNotFoundError:
        return ()
    except OSError as error:
        raise UserError(f"Could not use {path}: {error.strerror}.") from None
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
        raise UserError(f"Could not use {path}: it is not as it was written. Mend it, or move it away.") from None


def as_json(trials: Iterable[Trial]) -> bytes:
    content = {"format": FORMAT, "trials": [trial._asdict() for trial in trials]}
    return f"{json.dumps(content, indent=2, default=datetime.isoformat)}\n".encode()


def trial_named(name: str, trials: Iterable[Trial]) -> Trial:
    by_name = {trial.name: trial for trial in trials}
    if name not in by_name:
        raise UserError(f"No trial called {name} has been started on this machine. {suggest(name, by_name)}")
    return by_name[name]


def arm_in(store: Path, name: str, key: str) -> str:
    """Returns the arm that `trial arm` prints. Raises UserError."""
    # A misspelt name would give other arms than the report counts, so the trial must be known.
    trial = trial_named(name, read_trials(store))
    # Or a launcher would go on making the change for half of all work.
    return "a" if trial.stopped else arm_of(digest(trial.name, key))


def giving_trials(store: Path) -> list[Trial]:
    """Returns the trials that the hook serves. A file that cannot be used holds none."""
    with suppress(UserError):
        return [trial for trial in read_trials(store) if trial.gives and not trial.stopped]
    return []


def read_handouts(store: Path) -> tuple[Handout, ...]:
    """Returns the handouts, oldest first. A damaged line costs only that line."""
    with suppress(OSError):
        if (path := store.with_name(HANDOUTS)).is_file():
            found = re.findall(_HANDOUT, path.read_text(encoding="ascii", errors="replace"))
            return tuple(Handout(session, place, unit, given == "1") for session, place, unit, given in found)
    return ()


def note_handouts(store: Path, handouts: Iterable[Handout]) -> None:
    """Appends them in one short write, which needs no lock, so sessions that start together do not wait."""
    lines = "".join(f"{each.session} {each.place} {each.unit} {each.is_given:d}\n" for each in handouts)
    flags = getattr(os, "O_NONBLOCK", 0)
    with (
        suppress(OSError),
        open(store.with_name(HANDOUTS), "ab", opener=lambda path, usual: os.open(path, usual | flags, 0o600)) as file,
    ):
        file.write(lines.encode())


def _trial(fields: dict[str, Any]) -> Trial:
    trial = Trial(**fields)
    stopped = None if trial.stopped is None else _moment(fields["stopped"])
    are_texts = type(trial.name) is type(trial.text) is str
    is_size = type(trial.planned) is int and FEWEST_UNITS <= trial.planned <= MOST_UNITS
    if not (are_texts and is_size and trial.figure in FIGURES and trial.gives in (None, POINTERS, TEXT)):
        raise ValueError(fields)
    return trial._replace(started=_moment(fields["started"]), stopped=stopped)


def _moment(text: str) -> datetime:
    if not (moment := datetime.fromisoformat(text)).tzinfo:
        raise ValueError(text)
    return moment.astimezone(UTC)
