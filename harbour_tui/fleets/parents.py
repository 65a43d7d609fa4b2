"""Finds in a tracker's answer which ticket is whose parent."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

from harbour_tui.text.json_values import fields, objects, text

# For an answer that was cut short. It steps over the strings and inner objects that come before the identifier.
_PARENT = re.compile(
    r'"parent"\s*:\s*\{(?:"(?:[^"\\]|\\.)*+"|[^{}"]|\{[^{}]*+\}){0,500}?"identifier"\s*:\s*"([^"\\]{1,40})"'
)
_NO_PARENT = re.compile(r'"parent"\s*:\s*null')
_OBJECT_START = re.compile(r"^\{", re.MULTILINE)
_DECODER = json.JSONDecoder()


class ParentLink(NamedTuple):
    shown_as: Literal["parent", "child"]  # by the ticket's own `parent` key, or among its parent's `children`
    ticket: str
    parent: str | None  # None if the answer says that it has none


def links_in(answer: str, asked: Sequence[str], ticket_id: re.Pattern[str]) -> list[ParentLink]:
    """Returns the links of the tickets that were `asked` for. Of several, only answers that name their own count."""
    if '"parent"' not in answer and '"children"' not in answer:
        return []
    only = asked[0] if len(asked) == 1 else ""
    links: list[ParentLink] = []
    for issue in _objects_in(answer):
        if (ticket := text(issue.get("identifier")) or only) in asked:
            links += _links_of(ticket, issue)
    if only and not any(link.shown_as == "parent" for link in links):
        if found := _PARENT.search(answer):
            links.append(ParentLink("parent", only, found[1]))
        elif _NO_PARENT.search(answer):
            links.append(ParentLink("parent", only, None))
    return [
        link
        for link in dict.fromkeys(links)
        if link.ticket != link.parent and all(ticket_id.fullmatch(name) for name in link[1:] if name is not None)
    ]


def _objects_in(answer: str) -> Iterator[dict[str, Any]]:
    """Yields the whole JSON objects that start a line, or follow one another."""
    start = _OBJECT_START.search(answer)
    at = start.start() if start else -1
    while at >= 0:
        try:
            found, end = _DECODER.raw_decode(answer, at)
        except (ValueError, RecursionError):
            return
        yield found
        at = answer.find("{", end)


def _links_of(ticket: str, issue: dict[str, Any]) -> Iterator[ParentLink]:
    if "parent" in issue and issue["parent"] is None:
        yield ParentLink("parent", ticket, None)
    elif parent := text(fields(issue.get("parent")).get("identifier")):
        yield ParentLink("parent", ticket, parent)
    for child in objects(issue.get("children")):
        yield ParentLink("child", text(child.get("identifier")), ticket)
