"""Splits sessions by whether a marker was in a prompt that they were given. Only a transcript has all of a prompt."""

import json
import re
from collections.abc import Collection
from functools import partial

import polars as pl

from harbour_tui.agents.records import MAIN_THREAD, Attachment, Prompt, Record, ToolResult
from harbour_tui.analysis.compare.sides import Side
from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.measures import IS_MAIN
from harbour_tui.analysis.core.selection import started_in_range
from harbour_tui.fleets.beats import PROMPT_START
from harbour_tui.frames.tables import among
from harbour_tui.full_text.sessions import records_of, transcripts_of
from harbour_tui.settings.query import Query
from harbour_tui.text.files import open_utf8
from harbour_tui.text.json_lines import MAX_LINE_BYTES

_NEVER_ESCAPED = re.compile(r"[\w \[\](){}.,:;!?#@*-]+", re.ASCII)


def marker_sides(dataset: Dataset, query: Query, marker: str) -> tuple[Side, Side]:
    """Returns the sessions without the marker and those with it, of the roles that ever get it. It reads files."""
    picked = started_in_range(dataset, query)
    found = _marked(dataset, picked, marker)
    marked = picked.filter(among([sid for sid, has in found.items() if has]))
    peers = picked.filter(among(marked["role"], "role")) if marked.height else picked
    unmarked = peers.filter(among([sid for sid, has in found.items() if has is False]))
    notices = []
    if unknown := peers.height - marked.height - unmarked.height:
        notices.append(f"Sessions left out, as their transcripts are gone and may have held the marker: {unknown:,}.")
    if marked.height:
        begun = marked.select(pl.col("started").min()).item()
        if 2 * (earlier := unmarked.filter(pl.col("started") < begun).height) > max(unmarked.height, 2):
            notices.append(
                f"{earlier:,} of side a's sessions started before the marker was first used, so time differs too. "
                f"To leave them out, add --since {begun.astimezone(query.zone):%Y-%m-%dT%H:%M}."
            )
    return (
        Side(f"without {marker}", dataset, unmarked, notices=tuple(notices)),
        Side(f"with {marker}", dataset, marked),
    )


def _marked(dataset: Dataset, sessions: pl.DataFrame, marker: str) -> dict[int, bool | None]:
    prompts = dataset.rows_of(dataset.blocks, sessions).filter(block="prompts").collect()
    at_start = set(prompts.filter(pl.col("text").str.contains(marker, literal=True))["sid"])
    cut_short = set(prompts.filter((pl.col("size") > PROMPT_START) | pl.col("text").is_null())["sid"])
    fetching = dataset.rows_of(dataset.calls, sessions).filter(IS_MAIN, block="prompts")
    fetches = dict(fetching.group_by("sid").agg("key").collect().rows())
    found: dict[int, bool | None] = {}
    for sid, gone in sessions.select("sid", "gone").rows():
        if sid in at_start or not (sid in cut_short or sid in fetches):
            found[sid] = sid in at_start
        else:
            found[sid] = None if gone else _in_transcript(dataset, sid, marker, fetches.get(sid, ()))
    return found


def _in_transcript(dataset: Dataset, sid: int, marker: str, fetches: Collection[str]) -> bool | None:
    needle = max(_NEVER_ESCAPED.findall(marker), key=len, default="").encode()
    # A fetched prompt is often still JSON.
    spellings = {marker, json.dumps(marker)[1:-1], json.dumps(marker, ensure_ascii=False)[1:-1]}
    try:
        with open_utf8(transcripts_of(dataset, sid)[0]) as (file, _):
            if not any(needle in line for line in iter(partial(file.readline, MAX_LINE_BYTES), b"")):
                return False
    except NotADirectoryError:  # it has no file of its own to search first
        pass
    except OSError:
        return None
    prompts = (_prompt(record, fetches) for record in records_of(dataset, sid))
    return any(spelling in prompt for prompt in prompts for spelling in spellings)


def _prompt(record: Record, fetches: Collection[str]) -> str:
    """Returns the record's text if it is a prompt. What the agent itself read or wrote is not."""
    if record.origin.thread != MAIN_THREAD:
        return ""
    if isinstance(record, Attachment):
        return record.text
    if isinstance(record, Prompt) and record.kind != "summary":
        return record.text
    return record.text if isinstance(record, ToolResult) and record.key in fetches else ""
