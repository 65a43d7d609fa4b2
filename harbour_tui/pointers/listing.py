"""The short list of files to put at the top of a ticket's next prompt."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from math import ceil

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.fleets.vocabulary import POINTERS_HEADING
from harbour_tui.frames.tables import TIME, among
from harbour_tui.pointers.ticket_files import Pointer, TicketFiles, checked_out_repos
from harbour_tui.settings.model import Settings

_SHORT_HASH = 7
_SCHEMA = pl.Schema(
    {
        **dict.fromkeys(("key", "repo", "path", "lines"), pl.String()),
        **dict.fromkeys(("edited_by", "read_by"), pl.Int64()),
        "named": pl.Boolean(),
        "read_at": TIME,
        "commit": pl.String(),
        "changed": pl.Boolean(),
    }
)


@dataclass(frozen=True, eq=False)
class PointerList:
    text: str  # printable, and empty if there is nothing to list
    rows: pl.DataFrame  # the same files
    tokens: int  # of the text, by the bytes-a-token setting
    left_out: int  # files that did not fit the budget


def pointers(
    dataset: Dataset,
    ticket: str,
    budget: int | None = None,
    session: str | None = None,
    only: pl.DataFrame | None = None,
) -> PointerList:
    """Lists the files of the ticket's sessions, or of `only` these, or of the beats of one `session` by its whole id.

    With a checkout, this asks git two questions a repo, and it reads the ticket again from a transcript.
    """
    if session:
        ours = among(dataset.sessions.filter(session=session)["sid"])
    else:
        ours = (pl.col("ticket").str.to_lowercase() == ticket.lower()) & (only is None or among(only["sid"]))
    ticket_files = TicketFiles(
        dataset, dataset.touches.filter(ours), ours, checked_out_repos(dataset), by="beat" if session else "sid"
    )
    ranked = ticket_files.pointers()
    kept, text = within_budget(ranked, dataset.settings, budget)
    rows = [
        (p.thing, p.repo, p.path, p.lines, len(p.editors), len(p.readers), p.named, p.read_at, p.commit, p.changed)
        for p in kept
    ]
    tokens = ceil(len(text.encode()) / dataset.settings.bytes_per_token_of())
    return PointerList(text, pl.DataFrame(rows, _SCHEMA, orient="row"), tokens, len(ranked) - len(kept))


def within_budget(
    ranked: Sequence[Pointer], settings: Settings, budget: int | None = None
) -> tuple[Sequence[Pointer], str]:
    """Returns as many of the first pointers as fit, and their text."""
    most_bytes = (budget or settings.levers.pointer_budget) * settings.bytes_per_token_of()
    count = sum(1 for _ in takewhile(lambda size: size <= most_bytes, _sizes(ranked)))
    return ranked[:count], _text(ranked[:count]) if count else ""


def _sizes(ranked: Sequence[Pointer]) -> Iterator[int]:
    """Yields the bytes that the first one's text takes, then the first two's, and so on."""
    size, several_repos = len(_text(()).encode()), False
    for count, pointer in enumerate(ranked):
        if not several_repos and pointer.repo != ranked[0].repo:
            size, several_repos = size + count * len(f"{ranked[0].repo}/".encode()), True
        size += len(_line(pointer, several_repos).encode()) + 1
        yield size


def _text(listed: Sequence[Pointer]) -> str:
    several_repos = len({pointer.repo for pointer in listed}) > 1
    return "\n".join([POINTERS_HEADING, *(_line(pointer, several_repos) for pointer in listed)]) + "\n"


def _line(pointer: Pointer, with_repo: bool) -> str:
    path = f"{pointer.repo}/{pointer.path}" if with_repo else pointer.path
    place = f"{path}:{pointer.lines}" if pointer.lines else path
    notes = [note for note, applies in (("edited", pointer.editors), ("named in the task", pointer.named)) if applies]
    if pointer.commit:
        notes.append(f"read at {pointer.commit[:_SHORT_HASH]}")
    if pointer.changed is not None:
        changed = "changed since" if pointer.commit else "changed since read"
        notes.append(changed if pointer.changed else "unchanged")
    return f"- {place} ({', '.join(notes)})" if notes else f"- {place}"
