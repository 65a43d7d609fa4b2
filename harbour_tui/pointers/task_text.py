"""What a session was told about its task, fetched again from its transcript."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import polars as pl

from harbour_tui.agents.records import Prompt
from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.frames.tables import among
from harbour_tui.full_text.sessions import call_text, records_of


def ticket_reads(dataset: Dataset, touches: pl.DataFrame) -> pl.DataFrame:
    """Returns the calls among these touches that read the ticket they were on, in time order, with that `ticket`."""
    own = touches.filter(pl.col("thing") == "ticket " + pl.col("ticket"), action="read", kind="ticket")
    places = dataset.calls.select("sid", "key", "at", "status", "thread", "offset", "result_offset")
    calls = places.filter(among(own["sid"]), status="ok")
    return calls.join(own.select("sid", "ticket", key="call").unique(), on=["sid", "key"]).sort("at", "key")


def task_text(dataset: Dataset, sid: int) -> str | None:
    """Returns a session's task and its own ticket as first read, or None once its transcript is gone.

    The task is its earliest fetched prompt, or else the one that began its first beat.
    """
    ticket = dataset.sessions.filter(sid=sid)["ticket"][0]
    fetches = dataset.calls.filter(sid=sid, status="ok").filter(pl.col("acts").list.contains("prompt-fetch"))
    reads = ticket_reads(dataset, dataset.touches.filter(sid=sid).filter(pl.col("ticket").eq_missing(ticket)))
    parts = [result_text(dataset, call) for call in (*fetches.head(1).to_dicts(), *reads.head(1).to_dicts())]
    if fetches.is_empty():
        parts += [_prompt_text(dataset, sid, key) for key in dataset.beats.filter(sid=sid, first=True)["key"]]
    return None if None in parts else "\n".join(filter(None, parts))


def _prompt_text(dataset: Dataset, sid: int, key: str) -> str | None:
    prompts = (record for record in records_of(dataset, sid) if isinstance(record, Prompt))
    return next((prompt.text for prompt in prompts if prompt.origin.key == key), None)


def result_text(dataset: Dataset, call: Mapping[str, Any]) -> str | None:
    """Returns a call's result with JSON's escapes undone, or None once its transcript is gone."""
    result = call_text(dataset, call["sid"], call).result
    if result is None:
        return None
    try:
        return "\n".join(_strings(json.loads(result)))
    except (ValueError, RecursionError):
        return result.replace("\\n", "\n").replace('\\"', '"')


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)
