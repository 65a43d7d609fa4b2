"""A headless run's log has true counts only in its last line, as totals by model. They are shared out here."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from harbour_tui.agents.claude_code.reading.responses import Responses, response_of
from harbour_tui.agents.records import MAIN_THREAD, Origin, Response
from harbour_tui.text.json_values import count

_COUNTS = {
    "input": ("inputTokens", "input_tokens"),
    "cache_read": ("cacheReadInputTokens", "cache_read_input_tokens"),
    "cache_write": ("cacheCreationInputTokens", "cache_creation_input_tokens"),
    "output": ("outputTokens", "output_tokens"),
}


def share_out_totals(result: dict[str, Any], origin: Origin, responses: Responses) -> Iterator[Response]:
    """Yields the turns with their share of the output, and one more for each model's calls that are not shown."""
    models = {model: used for model, used in result["modelUsage"].items() if type(used) is dict}
    if result["session_id"] != responses.run:
        responses.run, responses.run_starts = result["session_id"], responses.settled
    run = _turns_of_run(models, responses)
    main_output = count((result.get("usage") or {}).get("output_tokens"))
    for name, used in models.items():
        model = name.removesuffix("[1m]")
        turns = [turn for turn in run if turn.model in (model, name)]
        left = {kind: max(0, count(used.get(field)) - _sum(turns, kind)) for kind, (field, _) in _COUNTS.items()}
        main = [turn for turn in turns if turn.origin.thread == MAIN_THREAD]
        others = [turn for turn in turns if turn.origin.thread != MAIN_THREAD]
        unshown = left["input"] + left["cache_read"] + left["cache_write"]
        if main_output and (others or unshown):  # the line's own `usage` is the main thread's
            remaining = min(left["output"], max(0, main_output - _sum(main, "output")))
            left["output"] -= _share(remaining, main, responses)
            left["output"] -= _share(left["output"], others, responses)
        left["output"] -= _share(0 if unshown and main_output else left["output"], turns, responses)
        for turn in turns:
            turn.finished, turn.unrecorded_output = True, 0
            yield turn
        searches = max(0, count(used.get("webSearchRequests")) - _sum(turns, "web_searches"))
        if any(left.values()) or searches:
            key = f"{origin.key}:{model}"
            usage = {_COUNTS[kind][1]: tokens for kind, tokens in left.items()}
            rest = response_of(replace(origin, thread=key), key, model, usage, True)
            rest.side_call, rest.basis, rest.web_searches = "unshown", "run total", searches
            responses.by_key[key] = rest
            yield rest
    responses.settled = len(responses.by_key)


def _turns_of_run(models: dict[str, Any], responses: Responses) -> list[Response]:
    """Returns the turns that the totals cover. Totals go on within a process, and start again in another."""
    turns = list(responses.by_key.values())
    inputs = ("input", "cache_read", "cache_write")
    totalled = sum(count(used.get(_COUNTS[kind][0])) for used in models.values() for kind in inputs)
    if sum(_sum(turns[responses.run_starts :], kind) for kind in inputs) > totalled:
        responses.run_starts = responses.settled
    return turns[responses.run_starts :]


def _sum(turns: Sequence[Response], kind: str) -> int:
    return sum(getattr(turn, kind) for turn in turns)


def _share(tokens: int, turns: Sequence[Response], responses: Responses) -> int:
    """Shares tokens out by what each unfinished turn wrote, and returns how many were given."""
    unfinished = [turn for turn in turns if not turn.finished]
    weights = [responses.written.get(turn.key, 0) + 1 for turn in unfinished]
    left, weight_left = tokens, sum(weights)
    for turn, weight in zip(unfinished, weights, strict=True):
        share = left * weight // weight_left
        turn.output, turn.basis = turn.output + share, "run total"
        left, weight_left = left - share, weight_left - weight
    return tokens - left
