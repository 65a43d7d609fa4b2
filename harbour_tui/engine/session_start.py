"""The pointers that the hook gives a new session."""

from pathlib import Path

from harbour_tui.agents.registry import default_roots
from harbour_tui.engine.inputs import ALL_HISTORY, Inputs
from harbour_tui.engine.loader import Loader
from harbour_tui.fleets.tickets import keys_in, ticket_in_branch
from harbour_tui.git.run import git
from harbour_tui.pointers.listing import pointers
from harbour_tui.settings.model import Settings


def pointers_for(folder: Path, store: Path, settings: Settings) -> str:
    """For the ticket that the folder's branch names. Someone is waiting, so only what is stored counts."""
    branch = git(folder, "symbolic-ref", "--short", "HEAD").decode(errors="replace").strip()
    loader = Loader(Inputs(tuple(default_roots()), named=False, store=store), settings)
    loader.scan()
    loader.find()
    loader.load(ALL_HISTORY)
    dataset = loader.snapshot().dataset
    ticket = ticket_in_branch(branch, keys_in(" ".join(dataset.beats["ticket"].drop_nulls().unique())))
    return pointers(dataset, ticket).text if ticket else ""
