"""Goes from a dataset's sessions and calls to their full text."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain
from typing import Any

import polars as pl

from harbour_tui.agents.agent import Agent
from harbour_tui.agents.lines import unpacked_name
from harbour_tui.agents.records import MAIN_THREAD, REUSED_ID_SEPARATOR, Record
from harbour_tui.agents.registry import AGENTS
from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.errors import UserError
from harbour_tui.full_text.calls import edit_in_full
from harbour_tui.full_text.conversation import CallOffsets, Conversation, likeliest_first
from harbour_tui.full_text.raw_entries import RawEntry
from harbour_tui.full_text.transcript_file import TranscriptFile


class NoTranscriptError(UserError):
    """Says why a session's text cannot be read. Its figures still stand."""


@dataclass(frozen=True)
class CallText:
    """Holds a call's input and result, unmasked. Either is None if the transcript does not have it."""

    input: dict[str, Any] | None
    result: str | None
    edit: str | None = field(default=None, compare=False)  # its files, and then its diff


def _agent_of(dataset: Dataset, sid: int) -> Agent | None:
    """Returns a session's agent, or None for one in an export that only a later release knows."""
    return AGENTS.get(dataset.sessions.filter(sid=sid)["agent_name"][0])


def transcripts_of(dataset: Dataset, sid: int) -> list[str]:
    """Returns the paths of a session's transcripts, the main one first. A session from an export has none."""
    return dataset.frames.files.filter(sid=sid)["path"].to_list()


def records_of(dataset: Dataset, sid: int) -> Iterator[Record]:
    if agent := _agent_of(dataset, sid):
        for path in transcripts_of(dataset, sid):
            yield from agent.open(path).records()


def _sources_of(dataset: Dataset, sid: int, now: datetime | None = None) -> list[TranscriptFile]:
    agent, until = _agent_of(dataset, sid), round(now.timestamp() * 1e6) if now else None
    return [TranscriptFile(agent, path, until) for path in transcripts_of(dataset, sid)] if agent else []


def conversation_of(dataset: Dataset, sid: int, thread: str = MAIN_THREAD, now: datetime | None = None) -> Conversation:
    """Opens a thread, without what came after a frozen clock's `now`. Raises NoTranscriptError."""
    session = dataset.sessions.filter(sid=sid).row(0, named=True)
    if (machine := session["source"]) is not None:
        raise NoTranscriptError(f"Its transcript is on another machine, {machine}, so only its figures are here.")
    sources = [source for source in _sources_of(dataset, sid, now) if source.exists()]
    has_main = bool(sources) and unpacked_name(sources[0].path) == unpacked_name(session["path"])
    if not (has_main if thread == MAIN_THREAD else sources):
        raise NoTranscriptError("Its transcript is gone, so only its figures are left.")
    calls = dataset.frames.calls.lazy().filter(pl.col("sid") == sid, pl.col("thread") == thread)
    offsets = calls.select(CallOffsets._fields).sort("position").collect()
    return Conversation(sources, thread, list(map(CallOffsets._make, offsets.iter_rows())))


def call_text(dataset: Dataset, sid: int, call: Mapping[str, Any]) -> CallText:
    return read_call(_sources_of(dataset, sid), call["thread"], call["key"], call["offset"], call["result_offset"])


def read_call(sources: list[TranscriptFile], thread: str, key: str, offset: int, result_offset: int | None) -> CallText:
    """Returns one call's whole input and result: from the lines at its offsets, or else from a whole reading."""
    sources = likeliest_first(sources, thread)
    offsets = sorted({offset, offset if result_offset is None else result_offset})
    hinted = (
        (source.agent, source.raw_entries(chain.from_iterable(source.lines(at, at + 1) for at in offsets)))
        for source in sources
        if source.has_lines
    )
    for agent, raw_entries in hinted:
        # Two lines cannot tell that their id was used before.
        found = _call_in(agent, raw_entries, key) or _call_in(agent, raw_entries, key.partition(REUSED_ID_SEPARATOR)[0])
        if found and (found.result is not None or result_offset is None):
            return found
    read = (_call_in(source.agent, source.raw_entries(), key) for source in sources)
    return next(filter(None, read), CallText(None, None))


def _call_in(agent: Agent, raw_entries: list[RawEntry], key: str) -> CallText | None:
    for each in raw_entries:
        if each.use and each.use.key == key:
            return CallText(each.use.input, each.result.text if each.result else None, edit_in_full(agent, each.use))
    return None
