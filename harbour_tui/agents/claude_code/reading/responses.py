"""Makes responses of `assistant` lines. Each block of a response has a line of its own, and each line a `usage`."""

from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import Any

import orjson
from msgspec.structs import replace

from harbour_tui.agents.lines import Entry
from harbour_tui.agents.records import (
    LONG_CACHE,
    REUSED_ID_SEPARATOR,
    SHORT_CACHE,
    UNKNOWN_MODEL,
    Basis,
    Origin,
    Response,
    SideCall,
    byte_size,
)
from harbour_tui.text.json_values import MOST_TOKENS, count, text

ADVISOR = ":advisor"  # in the key and the thread of an advisor's turn
COMPACTOR = "acompact"  # starts the thread of the call that writes a compaction's summary
_BYTES_A_TOKEN_WRITTEN = 3
_COUNT_FIELDS = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
_COUNTS = itemgetter(*_COUNT_FIELDS)


class Responses:
    """Holds the responses of one file, each as it stands so far."""

    def __init__(self) -> None:
        self.by_key: dict[str, Response] = {}
        self.written: dict[str, int] = {}  # by key, the bytes of its content while it is unfinished
        self._keys: dict[str, list[tuple[str, str]]] = {}  # by id, each response's request and key
        self._last: tuple[Any, Response] | None = None
        self.run: object = None  # in a log, the session whose totals came last
        self.settled = self.run_starts = 0  # in a log: how many came before its last totals, and before their run

    def read(
        self, entry: Entry, origin: Origin, is_repeat: bool, basis: Basis | None
    ) -> tuple[Response, bool, Sequence[Response]]:
        """Returns the response as this line gives it, whether it is new, and whatever the line changes."""
        message = entry["message"]
        name, usage, stop = message.get("id"), message["usage"], message.get("stop_reason")
        request, model = entry.get("requestId"), message.get("model")
        if type(name) is not str or not name:
            name = text(request) or origin.key
        line = (name, request, model, stop, usage)
        if stop is not None and self._last and self._last[0] == line:
            return self._last[1], False, ()
        seen = response_of(origin, name, model, usage, stop is not None)
        seen.key = self._key(name, text(request), seen, origin.key)
        seen.basis, seen.skill = basis, text(entry.get("attributionSkill")) or None
        seen.effort = text(entry.get("effort")) or None
        self._last = line, seen
        earlier = self.by_key.get(seen.key)
        if earlier:
            seen.origin, seen.cache_hint = earlier.origin, earlier.cache_hint
            seen.effort = seen.effort or earlier.effort
            seen.finished, seen.skill = seen.finished or earlier.finished, seen.skill or earlier.skill
        best = self.by_key[seen.key] = earlier if earlier and seen.output < earlier.output else seen
        best.finished, best.unrecorded_output = seen.finished, 0
        if not best.finished:
            written = self.written.get(seen.key, 0) + (0 if is_repeat else _bytes_of(message.get("content")))
            self.written[seen.key] = written
            best.unrecorded_output = max(0, round(written / _BYTES_A_TOKEN_WRITTEN) - best.output)
        steps = usage.get("iterations")
        return seen, earlier is None, (best, *_side_calls(seen, steps)) if steps else (best,)

    def _key(self, name: str, request: str, seen: Response, line_key: str) -> str:
        """Returns a response's key. Where a gateway gives all one id, their requests or else their inputs differ."""
        known = self._keys.setdefault(name, [])
        for other_request, key in reversed(known):
            if request == other_request if request and other_request else _inputs_agree(seen, self.by_key[key]):
                return key
        known.append((request, f"{name}{REUSED_ID_SEPARATOR}{line_key}" if known else name))
        return known[-1][1]


def _inputs_agree(later: Response, earlier: Response) -> bool:
    """Returns whether the inputs are the same. A stream's first line can lack them, and then agrees with any."""
    inputs = (earlier.input, earlier.cache_read, earlier.cache_write)
    return inputs == (later.input, later.cache_read, later.cache_write) or not any(inputs)


def response_of(origin: Origin, key: str, model: Any, usage: Entry, finished: bool) -> Response:
    split = usage.get("cache_creation")
    try:
        fresh, output, read, written = _COUNTS(usage)
        long = split.get("ephemeral_1h_input_tokens") if split else 0
        are_counts = type(fresh) is type(output) is type(read) is type(written) is type(long) is int
    except (KeyError, TypeError):
        are_counts = False
    if not (are_counts and 0 <= fresh | output | read | written | long < MOST_TOKENS):
        fresh, output, read, written = map(count, map(usage.get, _COUNT_FIELDS))
        long = count(split.get("ephemeral_1h_input_tokens")) if split else 0
    if split and not written:
        written = long + count(split.get("ephemeral_5m_input_tokens"))
    server = usage.get("server_tool_use")
    return Response(
        origin,
        key,
        model if type(model) is str and model else UNKNOWN_MODEL,
        "fast" if usage.get("speed") == "fast" else None,
        fresh,
        output,
        read,
        written,
        long if long < written else written,
        finished,
        LONG_CACHE if long else SHORT_CACHE if written else None,
        "compaction" if origin.thread.startswith(COMPACTOR) else None,
        "us" if usage.get("inference_geo") in ("us", "US") else None,
        count(server.get("web_search_requests")) if type(server) is dict else 0,
    )


def _side_calls(response: Response, steps: list[Any]) -> Iterator[Response]:
    """Yields what lies outside a response's counts: an advisor, or an attempt before another model took over.

    Several steps of its own are inside them, so it is also given the window of the last.
    """
    kinds = [step.get("type") if type(step) is dict else None for step in steps]
    fallback = max((number for number, kind in enumerate(kinds) if kind == "fallback_message"), default=0)
    own = []
    for number, (kind, step) in enumerate(zip(kinds, steps, strict=True)):
        is_own = kind in ("message", "fallback_message")
        if is_own and number >= fallback:
            own.append(step)
        elif kind == "advisor_message" or (is_own and count(step.get("output_tokens"))):
            side_call: SideCall = "attempt" if is_own else "advisor"
            name = f"{response.key}:{side_call}{number}"
            made = response_of(replace(response.origin, thread=name), name, step.get("model"), step, True)
            yield replace(made, side_call=side_call, region=response.region, basis=response.basis)
    if len(own) > 1:
        first, last = (response_of(response.origin, "", None, step, True) for step in (own[0], own[-1]))
        response.window = last.input + last.cache_read + last.cache_write
        response.first_read = first.cache_read


def _bytes_of(content: Any) -> int:
    if type(content) is not list:
        return byte_size(text(content))
    size = 0
    for block in content:
        if type(block) is dict:
            if "input" in block:
                size += len(orjson.dumps(block["input"]))
            else:
                size += byte_size(text(block.get("text") or block.get("thinking")))
    return size
