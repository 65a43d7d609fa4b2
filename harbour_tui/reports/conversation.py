"""A conversation as text or Markdown, with each turn's cost beside its first entry."""

import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime, tzinfo
from typing import Any, NamedTuple

import polars as pl

from harbour_tui.agents.records import MAIN_THREAD
from harbour_tui.full_text.entries import Entry, EntryKind
from harbour_tui.reports.formats import markdown_text
from harbour_tui.settings.query import Query
from harbour_tui.text.display import safe
from harbour_tui.text.numbers import amount, amount_in_words, counted

_SPEAKERS: dict[EntryKind, str] = {
    "prompt": "you",
    "reply": "agent",
    "question": "question",
    "plan": "plan",
    "command": "run",
    "edit": "edit",
    "subagent": "subagent",
    "call": "call",
    "error": "error",
    "notice": "notice",
    "compaction": "compacted",
    "silence": "agent",
}
_OUTCOMES = {"pending": "no result", "failed": "failed", "refused": "refused"}
_MARGIN, _SPEAKER = 8, 9
_BACKTICKS = re.compile("`{3,}")


class ConversationSpend(NamedTuple):
    turns: Mapping[str, str]  # each turn's spend, by its key
    subagents: Mapping[str, str]  # the turns and the spend of each launch, by its thread
    zone: tzinfo


class EntrySection(NamedTuple):
    """Holds an entry as it is laid out, in print and on screen."""

    spend: str
    speaker: str
    heading: str
    text: str
    output: str
    language: str


def _spend(turns: pl.DataFrame, query: Query) -> str:
    figures = turns[query.measure]
    unpriced = figures.null_count()
    total = None if 0 < unpriced == len(figures) else float(figures.sum())
    return f"{counted(turns.height, 'turn')} · {amount_in_words(total, query.measure, unpriced)}"


def heading_of(session: Mapping[str, Any], turns: pl.DataFrame, query: Query) -> list[str]:
    started = f"{session['started'].astimezone(query.zone):%d %b %Y %H:%M}"
    facts = (session["session"], session["agent_name"], started, _spend(turns, query))
    return [session["title"] or session["session"], " · ".join(facts)]


def figures_of(turns: pl.DataFrame, query: Query, with_ids: bool = True) -> ConversationSpend:
    spends = {key: amount(spend, query.measure) for key, spend in turns.select("key", query.measure).iter_rows()}
    launched = turns.filter(pl.col("thread") != MAIN_THREAD)
    subagents = {}
    for (launch,), own in launched.group_by(pl.col("thread").str.split("/").list.first()):
        threads = own.filter(pl.col("side_call").is_null())["thread"].unique(maintain_order=True)
        subagents[launch] = " · ".join([_spend(own, query), *(f"id {safe(thread)}" for thread in threads if with_ids)])
    return ConversationSpend(spends, subagents, query.zone)


def sections(entries: Iterable[Entry], figures: ConversationSpend) -> Iterator[EntrySection]:
    """Yields each entry's section. A figure is given only once, so that they add up."""
    turns, subagents = dict(figures.turns), dict(figures.subagents)
    for entry in entries:
        text, output = entry.text, entry.output
        notes = [entry.tool if entry.kind == "call" else "", entry.subject, _OUTCOMES.get(entry.status or "", "")]
        if entry.kind == "prompt" and entry.at:
            notes.append(f"{datetime.fromtimestamp(entry.at / 1e6, UTC).astimezone(figures.zone):%d %b %H:%M}")
        elif entry.kind == "silence":
            notes.append("(no words)")
        elif entry.kind == "edit" and entry.status == "ok":
            output = ""  # it only repeats the diff
        elif entry.questions:
            lines = ([one.text, *(f"{n}. {each}" for n, each in enumerate(one.options, 1))] for one in entry.questions)
            text = "\n\n".join(map("\n".join, lines))
        notes.append(subagents.pop(entry.subagent or "", ""))
        heading, language = " · ".join(filter(None, notes)), "diff" if entry.kind == "edit" else "text"
        speaker = "task" if entry.kind == "prompt" and entry.thread != MAIN_THREAD else _SPEAKERS[entry.kind]
        yield EntrySection(turns.pop(entry.turn or "", ""), speaker, heading, text, output, language)


def as_text(heading: list[str], entries: Iterable[Entry], figures: ConversationSpend) -> Iterator[str]:
    yield "".join(f"{safe(line)}\n" for line in heading)
    indent = "\n" + " " * (_MARGIN + _SPEAKER + 3)
    for section in sections(entries, figures):
        lines = [line for part in (section.heading, section.text) if part for line in part.split("\n")]
        lines += [f"│ {line}" for line in section.output.split("\n") if section.output]
        written = f"{section.spend:>{_MARGIN}}  {section.speaker:<{_SPEAKER}} {indent.join(lines)}"
        yield "\n" + "".join(f"{line.rstrip()}\n" for line in written.split("\n"))


def as_markdown(heading: list[str], entries: Iterable[Entry], figures: ConversationSpend) -> Iterator[str]:
    """Puts all of a transcript's words in fences, so that none becomes a link, an image or a mention."""
    title, *others = map(markdown_text, heading)
    yield f"# {title}\n" + "".join(f"\n{line}\n" for line in others)
    for section in sections(entries, figures):
        notes = (f"**{section.speaker}**", markdown_text(section.heading), markdown_text(section.spend))
        yield f"\n{' · '.join(filter(None, notes))}\n"
        for text, language in ((section.text, section.language), (section.output, "text")):
            if text:
                fence = max(_BACKTICKS.findall(text), default="``") + "`"
                yield f"\n{fence}{language}\n{text}\n{fence}\n"
