"""Starts and stops trials, which are kept in a small private file beside the store."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from harbour_tui.errors import UserError
from harbour_tui.host.trial import POINTERS, Handout, Trial
from harbour_tui.host.trial_files import HANDOUTS, TRIALS, as_json, read_handouts, read_trials, trial_named
from harbour_tui.store.files import file_lock, replace_file

_LOCK_SECONDS = 2
_All = tuple[Trial, ...]


class Trials:
    """Keeps the trials, which last only for the run if there is no store. An unusable file is never written over."""

    def __init__(self, store: Path | None = None) -> None:
        self.store = store
        self.all: _All = ()
        self.handouts: tuple[Handout, ...] = ()
        self.problem: str | None = None
        self._stamps: list[tuple[int, int] | None] = []
        self.refresh()

    def refresh(self) -> None:
        """Takes in what the hook or another command has written since."""
        if not self.store:
            return
        stamps = [_stamp(self.store.with_name(name)) for name in (TRIALS, HANDOUTS)]
        if stamps != self._stamps:
            self._stamps, self.handouts = stamps, read_handouts(self.store)
            try:
                self.all, self.problem = read_trials(self.store), None
            except UserError as error:
                self.all, self.problem = (), str(error)

    def start(self, trial: Trial) -> None:
        def with_it(trials: _All) -> _All:
            for other in trials:
                if other.name == trial.name:
                    raise UserError(f"There is already a trial called {trial.name}. A new one needs a name of its own.")
                if other.gives == trial.gives == POINTERS and not other.stopped:
                    raise UserError(f"The trial {other.name} already gives the pointers. Stop it first.")
            return (*trials, trial)

        self._change(with_it)

    def stop(self, name: str, now: datetime) -> None:
        def with_it_stopped(trials: _All) -> _All:
            trial = trial_named(name, trials)
            return tuple(each._replace(stopped=each.stopped or now) if each is trial else each for each in trials)

        self._change(with_it_stopped)

    def _change(self, change: Callable[[_All], _All]) -> None:
        if not self.store:
            self.all = change(self.all)
            return
        path = self.store.with_name(TRIALS)
        try:
            with file_lock(path.with_suffix(".lock"), _LOCK_SECONDS):
                trials = change(read_trials(self.store))
                replace_file(path, as_json(trials))
        except OSError as error:
            raise UserError(f"Could not write {path}: {error.strerror or error}") from None
        self.all = trials


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
