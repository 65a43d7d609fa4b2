"""The processes that the hook starts: this module, with `keep TRANSCRIPT` or `start FOLDER SESSION`."""

import os
import sys
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from harbour_tui.cli.process.failures import explain
from harbour_tui.errors import UserError
from harbour_tui.host.last_run import LOCK, note_problem
from harbour_tui.host.trial_files import giving_trials
from harbour_tui.settings.file import load_settings
from harbour_tui.settings.locations import default_store_path
from harbour_tui.store.files import file_lock

_LOCK_WAIT_SECONDS = 900


def keep(transcript: str) -> None:
    """Queues a session that has ended. One process stores all that end together, and the others exit at once."""
    store = default_store_path()
    store.mkdir(0o700, parents=True, exist_ok=True)
    (queue := store / "hook-queue").mkdir(0o700, exist_ok=True)
    draft = queue / f"{os.urandom(8).hex()}.new"
    draft.write_bytes(os.fsencode(transcript))
    draft.rename(draft.with_suffix(".ended"))
    tried: set[Path] = set()
    # The queue is looked at again once the lock is free, since whoever joined meanwhile has gone away.
    with suppress(TimeoutError):
        while set(queue.glob("*.ended")) - tried:
            with file_lock(store / "hook-queue-lock", 0):
                tried |= (waiting := set(queue.glob("*.ended")))
                if waiting:
                    _store_queued(waiting, store)


def _store_queued(waiting: Collection[Path], store: Path) -> None:
    """Stores the queued sessions. Nobody sees this process, so a failure is left for the status line and `doctor`."""
    from harbour_tui.agents.registry import default_roots
    from harbour_tui.engine.hook.session_end import store_and_share
    from harbour_tui.host.user_settings import is_under

    transcripts = {entry: os.fsdecode(entry.read_bytes()) for entry in waiting}
    problem = None
    try:
        with file_lock(store / LOCK, _LOCK_WAIT_SECONDS):
            store_and_share(
                {Path(path) for path in transcripts.values() if os.path.isfile(path)}, store, load_settings()
            )
    except Exception as error:
        problem = str(error) if isinstance(error, UserError) else explain(error)
    note_problem(store, problem)
    for entry, path in transcripts.items():
        # No later run would come across a transcript outside the usual folders, so it waits for one that works.
        if not (problem and os.path.isfile(path) and not is_under(path, default_roots())):
            entry.unlink()


def start(folder: str, session: str) -> None:
    """Prints what the model gets. A trial takes the place of `[hook] pointers`, so that arm a gets nothing."""
    from harbour_tui.engine.hook.session_start import NewSession

    new = NewSession(Path(folder), store := default_store_path(), load_settings())
    text = new.trial_text(trials, session) if (trials := giving_trials(store)) else new.pointers()
    sys.stdout.buffer.write(text.encode(errors="replace"))


if __name__ == "__main__":
    if sys.argv[1] == "keep":
        keep(sys.argv[2])
    else:
        start(*sys.argv[2:4])
