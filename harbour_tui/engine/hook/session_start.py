"""What the hook gives a new session: the pointers, or what its arm of each trial gets."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from harbour_tui.fleets.tickets import keys_in, ticket_in_branch, work_named_by_branch
from harbour_tui.git.locations import repo_location
from harbour_tui.git.run import GitError, git
from harbour_tui.host.trial import POINTERS, Handout, Trial, arm_of, digest
from harbour_tui.host.trial_files import note_handouts, read_handouts
from harbour_tui.settings.model import Settings

if TYPE_CHECKING:
    from harbour_tui.analysis.core.dataset import Dataset


class NewSession:
    """Works out what to give a session. Someone is waiting, so it loads only what is stored, and only if needed."""

    def __init__(self, folder: Path, store: Path, settings: Settings) -> None:
        self._folder, self._store, self._settings = folder, store, settings

    def pointers(self) -> str:
        """Returns the pointers of the ticket that the folder's branch names."""
        keys = keys_in(" ".join(self._dataset.beats["ticket"].drop_nulls().unique()))
        return self._pointers_of(ticket_in_branch(self._branch, keys))

    def trial_text(self, trials: Sequence[Trial], session: str) -> str:
        """Returns what the session's arms get. It notes them, so that the report counts the same ones."""
        # The branch's key before any other session is asked about it, or None on a main branch.
        place = work_named_by_branch(self._branch, self._repo, ())
        piece = work_named_by_branch(self._branch, self._repo, self._ticket_keys()) if place else None
        if not (key := piece or session):
            return ""
        # A branch keeps its first arm, even once the id in its name is known to be a ticket's.
        earlier = {handout.place: handout.unit for handout in reversed(read_handouts(self._store))}
        texts, handouts = [], []
        for trial in trials:
            here = digest(trial.name, place or session)
            unit = earlier.get(here) or digest(trial.name, key)
            text = "" if arm_of(unit) == "a" else self._pointers_of(piece) if trial.gives == POINTERS else trial.text
            texts.append(text)
            handouts.append(Handout(digest(trial.name, session), here, unit, bool(text)))
        if not any(rule.matches(str(self._folder)) for rule in self._settings.store.exclude):
            note_handouts(self._store, handouts)
        return "\n\n".join(filter(None, texts))

    @cached_property
    def _branch(self) -> str:
        with suppress(GitError):  # it is no checkout, or is on no branch
            ref = git(self._folder, "symbolic-ref", "HEAD").decode(errors="replace").strip()
            return ref.removeprefix("refs/heads/")
        return ""

    @cached_property
    def _repo(self) -> str:
        name = place.name if (place := repo_location(self._folder)) else self._folder.name
        return self._settings.aliases.get(name, name)

    def _ticket_keys(self) -> set[str]:
        """Returns the known tickets' prefixes, which only a branch with an id in lower case needs."""
        if keys_in(self._branch) or not re.search(r"-\d", self._branch):
            return set()
        from harbour_tui.analysis.core.branch_tickets import known_ticket_keys

        return {*self._settings.ticket_keys, *known_ticket_keys(self._dataset.frames)}

    def _pointers_of(self, ticket: str | None) -> str:
        if not ticket:
            return ""
        from harbour_tui.pointers.listing import pointers

        return pointers(self._dataset, ticket).text

    @cached_property
    def _dataset(self) -> "Dataset":
        from harbour_tui.agents.registry import default_roots
        from harbour_tui.engine.inputs import ALL_HISTORY, Inputs
        from harbour_tui.engine.loader import Loader

        loader = Loader(Inputs(tuple(default_roots()), named=False, store=self._store), self._settings)
        loader.scan()
        loader.find()
        loader.load(ALL_HISTORY)
        return loader.snapshot().dataset
