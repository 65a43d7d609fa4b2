"""Reads one arm of a benchmark: what each session was asked, what it answered and spent, and what it knew untold."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from harbour_tui.agents.agent import Agent
from harbour_tui.agents.records import MAIN_THREAD, Attachment, Prompt, Record, ToolResult, ToolUse
from harbour_tui.agents.registry import AGENTS
from harbour_tui.analysis.core.filters import in_range, matching_sessions
from harbour_tui.analysis.core.measures import IS_MAIN, UNPRICED_TURNS, count_where, total
from harbour_tui.benchmark.answers import ANSWERS_FOLDER, answer_files, answer_paths, last_written
from harbour_tui.benchmark.scoring import BenchmarkRun
from harbour_tui.engine.snapshot import Snapshot
from harbour_tui.settings.query import MEASURES, Query
from harbour_tui.text.files import read_text
from harbour_tui.text.masking import mask

_QUESTION = re.compile(rf"{ANSWERS_FOLDER}[\\/]+([A-Za-z0-9_-]+_q\d+)\.txt")
# Neither a shell option like -rnE nor a pattern's \b is part of a name.
_NO_NAME = re.compile(r"(?<!\S)--?\w+|\\[bBdDsSwWnt]")
_WORD = re.compile(r"(?<!\w)[A-Za-z_]\w*", re.ASCII)
_CODE_LIKE = re.compile(r"[a-z]\d*[A-Z]|[A-Z]{2}[a-z]{2}|[a-z\d]_+[a-z]")
_TOOL_SETTINGS = frozenset({"output_mode", "subagent_type", "status", "model", "type"})  # their values are the tool's
_IN_ANY_REPO = "node_modules"


def read_runs(arm: str, snapshot: Snapshot, query: Query) -> list[BenchmarkRun]:
    """Returns the arm's runs in the order in which they ended."""
    dataset = snapshot.dataset
    used = dataset.turns.group_by("sid").agg(
        *map(total, MEASURES),
        UNPRICED_TURNS,
        models=pl.col("model").filter(IS_MAIN).unique(),
        compactions=count_where(pl.col("compacted")),
    )
    files = dataset.frames.files.group_by("sid").agg(files="path", version=pl.col("version").first())
    sessions = matching_sessions(dataset, query).filter(in_range("started", query))
    for more in (used, files):
        sessions = sessions.join(more, on="sid", how="left")
    saved = answer_files(snapshot.inputs.roots)
    return [_run(arm, session, saved) for session in sessions.sort("last_at", "path").iter_rows(named=True)]


def _run(arm: str, session: Mapping[str, Any], saved: Mapping[str, Path]) -> BenchmarkRun:
    agent = AGENTS[session["agent_name"]]
    records = [record for path in session["files"] for record in agent.open(path).records()]
    question = next(_questions(records), None)
    succeeded = {record.key for record in records if isinstance(record, ToolResult) and record.status == "ok"}
    calls = [record for record in records if isinstance(record, ToolUse) and record.key in succeeded]
    calls.sort(key=lambda call: call.origin.position)
    answer = _answer(agent, question, calls, saved, records[0].origin.cwd) if question else None
    paths, ignored = answer_paths(answer or "")
    inputs = (text.lower() for call in calls if call.kind != "read" for text in _texts_in(call.input))
    return BenchmarkRun(
        arm=arm,
        session=session["session"],
        folder=os.path.dirname(session["path"]),
        question=question,
        names_answer_file=any(f"{question}.txt" in text for text in inputs),
        answer=None if answer is None else paths,
        ignored_lines=ignored,
        tokens=session["tokens"] or 0,
        turns=session["turns"],
        cost=session["cost"] if session["turns"] else 0,
        unpriced_turns=session["unpriced_turns"] or 0,
        models=frozenset(session["models"] or ()),
        version=session["version"],
        compactions=session["compactions"] or 0,
        prompts=session["beats"],
        leaked=tuple(_leaked_identifiers(records)),
    )


def _questions(records: Sequence[Record]) -> Iterator[str]:
    """Yields the question ids that a run names, a prompt's first, since a CLAUDE.md can name another as an example."""
    prompts = [record.text for record in records if isinstance(record, Prompt)]
    inputs = (text for record in records if isinstance(record, ToolUse) for text in _texts_in(record.input))
    attached = (text for record in records if isinstance(record, Attachment) for text in _texts_in(record.fields))
    for texts in (prompts, inputs, attached):
        yield from (question.lower() for text in texts for question in _QUESTION.findall(text))


def _answer(agent: Agent, question: str, calls: Sequence[ToolUse], saved: Mapping[str, Path], cwd: str) -> str | None:
    if question in saved:
        return read_text(saved[question])
    if (written := last_written(agent, question, calls)) is not None:
        return written
    # Last, because a later run in the same checkout may have written over it.
    where_it_ran = Path(cwd, ANSWERS_FOLDER, f"{question}.txt")
    return read_text(where_it_ran) if os.path.isfile(where_it_ran) else None


def _leaked_identifiers(records: Iterable[Record]) -> list[str]:
    """Returns the identifiers in the main thread's tool inputs, up to its first result, that it had not been given.

    Part of a given word, in any letter case, counts as given.
    """
    given, used = [_IN_ANY_REPO], list[str]()
    for record in records:
        if record.origin.thread != MAIN_THREAD:
            continue
        if isinstance(record, ToolResult):
            break
        given += record.origin.cwd, record.origin.branch
        if isinstance(record, Prompt):
            given.append(record.text)
        elif isinstance(record, Attachment):
            given += _texts_in(record.fields)
        elif isinstance(record, ToolUse):
            given.append(record.tool)
            used += (word for text in _texts_in(record.input) for word in _WORD.findall(_NO_NAME.sub(" ", mask(text))))
    known = "\n".join(given).lower()
    return [word for word in dict.fromkeys(used) if _CODE_LIKE.search(word) and word.lower() not in known]


def _texts_in(given: dict[str, Any]) -> Iterator[str]:
    """Yields the texts among its values, at any depth."""
    waiting: list[Any] = [given]
    while waiting:
        value = waiting.pop()
        if isinstance(value, str):
            yield value
        elif isinstance(value, dict):
            waiting += reversed([inner for key, inner in value.items() if key not in _TOOL_SETTINGS])
        elif isinstance(value, list):
            waiting += reversed(value)
