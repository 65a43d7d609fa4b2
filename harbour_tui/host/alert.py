"""The one alert that the status line shows. It has no history to go by, only the end of the transcript."""

from collections.abc import Iterator, Sequence

from harbour_tui.agents.calls.streaks import CallAttempt, is_looping, streak
from harbour_tui.agents.host_records import FinishedCall, SessionStatus
from harbour_tui.host.cache_and_quota import runs_out_at, time_of_day, window_name
from harbour_tui.settings.model import AlertLimits, Settings
from harbour_tui.text.display import safe
from harbour_tui.text.numbers import dollars, short

_LONGEST_SUBJECT = 40
_IDLE_SECONDS = 120


def alerts(status: SessionStatus, settings: Settings, now: float) -> Iterator[str]:
    """Yields the alerts, the most urgent first."""
    limits, budgets, cache = settings.alerts, settings.budgets, status.cache
    budget = budgets.session if budgets.measure == "cost" and "budget" not in limits.off else None
    if budget is not None and (status.cost or 0) > budget:
        yield f"over its budget of {dollars(budget)}"
    if "failing" not in limits.off:
        yield from _failing(status.recent.attempts, limits)
    if cache and "cache" not in limits.off and (cache.tokens or 0) >= max(1, limits.idle_window):
        is_idle = now - (status.recent.replied_at or 0) > _IDLE_SECONDS
        if is_idle and 0 < cache.expires_at - now <= limits.cache_warning_minutes * 60:
            yield f"{short(cache.tokens)} cache expires soon"
    for limit in status.limits:
        if at := runs_out_at(*limit, now):
            yield f"{window_name(limit.window_minutes)} quota runs out {time_of_day(at, now)} at this pace"


def _failing(attempts: Sequence[FinishedCall], limits: AlertLimits) -> Iterator[str]:
    made: dict[str, list[tuple[int, FinishedCall]]] = {}
    edits = 0
    for attempt in attempts:
        edits += attempt.is_edit and not attempt.failed
        made.setdefault(attempt.identity, []).append((edits, attempt))
    for attempt in reversed(attempts[-limits.recent_calls :]):
        same = made.pop(attempt.identity, [])
        if len(same) >= limits.failures and is_looping(runs := _runs(same), limits.failures):
            from harbour_tui.text.masking import masked_start  # slow to import, and seldom needed

            did = "failed" if runs[-1].failed else "same output"
            yield f"{did} {streak(runs)} times running: {safe(masked_start(attempt.summary, _LONGEST_SUBJECT))}"


def _runs(same: Sequence[tuple[int, FinishedCall]]) -> list[CallAttempt]:
    """Returns the attempts at one call, from each time that it was made and the number of edits before that."""
    runs = [CallAttempt(edits, attempt.failed, len(attempt.output), None) for edits, attempt in same]
    command = same[0][1].command
    if "|" not in command:
        return runs
    from harbour_tui.agents.calls.outputs import PipedOutputs  # these are slow to import too
    from harbour_tui.shell.parser import parse_command
    from harbour_tui.shell.runners import check_in

    try:
        check = check_in(parse_command(command, ""))
    except ValueError:
        return runs
    outputs = PipedOutputs()
    for number, (_, attempt) in enumerate(same if check and check.is_piped else ()):
        if not attempt.failed:
            failed, same_output = outputs.judge(command, attempt.output)
            runs[number] = runs[number]._replace(failed=failed, same_output=same_output)
    return runs
