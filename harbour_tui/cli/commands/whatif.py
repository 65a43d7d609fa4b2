"""`harbour-tui whatif`."""

import re
import sys
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING

import click

from harbour_tui.analysis.replay.changes import (
    AT_MOST,
    EQUAL_WORK,
    LIFETIMES,
    MODELLED,
    RECORDED,
    REPLAYED,
    CapResults,
    CompactAt,
    ReplayedChange,
    SetCacheLifetime,
    Target,
    TrimStartup,
    UseModel,
)
from harbour_tui.cli.options import Options, format_option, paths_argument, shared_options
from harbour_tui.cli.output import load_and_warn, print_rows, terminal_width, warn
from harbour_tui.errors import BadUsageError, suggest
from harbour_tui.reports.catalogue import REPORTS
from harbour_tui.reports.columns import COST, ReportColumn, columns, cost_of_turns, of_value, saving

if TYPE_CHECKING:
    import polars as pl

    from harbour_tui.analysis.core.dataset import Dataset

_GROUPS = REPORTS["usage"].keys
_SUBAGENTS = "subagents"
_TOKENS = re.compile(r"(?P<whole>\d{1,9}|\d{1,3}(?:[,_ ]\d{3}){1,2})|(?P<part>\d{1,6}(?:\.\d+)?) ?(?P<unit>[km])")
_SMALLEST_WINDOW, _SMALLEST_PART = 1000, 100  # tokens. A bare count of fewer has probably lost its k
_COLUMNS = columns(
    COST,
    ReportColumn("replayed_cost", "with the change", cost_of_turns),
    ReportColumn("saving_cost", "saving", of_value(saving)),
    ReportColumn("saving_pct", "share"),
    "sessions",
)
_NOTES_BY_BASIS = {
    RECORDED: "No change was given, so these are the recorded costs. --help lists the changes.",
    REPLAYED: "Priced from your turns, as if the change had been made.",
    MODELLED: "An estimate: it adds compactions that never happened, each like the typical one in these sessions.",
    EQUAL_WORK: "Assumes equal work: another model may need more turns, or do the job less well.",
    AT_MOST: "At most: the agent may have needed what was cut, and would then ask again.",
}


def _tokens(_: click.Context, option: click.Parameter, given: str | None) -> int | None:
    if given is None:
        return None
    if match := _TOKENS.fullmatch(given.strip().lower()):
        if match["whole"]:
            number = int(re.sub(r"\D", "", match["whole"]))
            if 0 < number < (_SMALLEST_WINDOW if option.name == "compact_at" else _SMALLEST_PART):
                asked = f"{option.opts[0]} counts tokens, and {number} is very few. Did you mean {number}k?"
                raise BadUsageError(f"{asked} If not, write {number / 1000:g}k.")
        else:
            number = round(float(match["part"]) * {"k": 1e3, "m": 1e6}[match["unit"]])
        if number:
            return number
    raise BadUsageError(f"{option.opts[0]} takes a number of tokens above 0, like 20000 or 20k, not {given}.")


@click.command(
    epilog=f"""Changes that are given together are priced together, so the saving is their true total.

--by takes {", ".join(_GROUPS)}.

\b
Examples:
  harbour-tui whatif --cache 1h --by repo
  harbour-tui whatif --trim-startup 10k --compact-at 120k --since 30d
  harbour-tui whatif --demo --model subagents=claude-haiku-4-5 --model review=claude-sonnet-5"""
)
@paths_argument
@click.option("--cache", type=click.Choice(list(LIFETIMES), case_sensitive=False), help="Keep the cache this long.")
@click.option("--trim-startup", metavar="TOKENS", callback=_tokens, help="Start every session this much smaller.")
@click.option("--compact-at", metavar="TOKENS", callback=_tokens, help="Compact when a window would pass this size.")
@click.option(
    "--model", "models", metavar="[WHO=]MODEL", multiple=True, help="Use this model. WHO is `subagents` or a role."
)
@click.option("--cap-results", metavar="TOKENS", callback=_tokens, help="Cut larger results to this size.")
@click.option("--by", metavar="GROUP", default="role", help="What a row is. Default: role.")
@format_option
@shared_options
def whatif(
    options: Options,
    cache: str | None,
    trim_startup: int | None,
    compact_at: int | None,
    models: tuple[str, ...],
    cap_results: int | None,
    by: str,
    form: str,
) -> None:
    """See what your past work would have cost with a change."""
    if (key := by.lower()) not in _GROUPS:
        raise BadUsageError(f"whatif cannot be grouped --by {by}. It takes: {', '.join(_GROUPS)}.")
    chosen = _models(options, models)
    sized = {
        SetCacheLifetime: LIFETIMES.get(cache or ""),
        TrimStartup: trim_startup,
        CompactAt: compact_at,
        CapResults: cap_results,
    }
    changes: list[ReplayedChange] = [kind(size) for kind, size in sized.items() if size]
    with options.inputs() as inputs:
        dataset = load_and_warn(options, inputs, git=False).dataset
    changes += [_use_model(dataset, who, model) for who, model in chosen.items()]
    from harbour_tui.analysis.replay.whatif import whatif as replayed

    rows = replayed(dataset, replace(options.query, by=key), changes)
    if form == "table":
        _print_table(rows, key, dataset, changes)
    else:
        print_rows(rows, form)


def _models(options: Options, given: tuple[str, ...]) -> dict[str, str]:
    """Returns the model for each WHO, which is empty for everyone."""
    from harbour_tui.settings.prices import bundled_models, find_price

    own, chosen = options.settings.prices, dict[str, str]()
    for each in given:
        who, named, model = (part.strip() for part in each.lower().rpartition("="))
        if not model or (named and not who):
            raise BadUsageError(f"--model takes MODEL or WHO=MODEL, like subagents=claude-haiku-4-5, not {each}.")
        if not find_price(model, datetime.max, own=own):
            known = {*bundled_models(), *(price.model for price in own)}
            alike = [name for name in known if model in name]
            raise BadUsageError(f"--model: {model} has no known price. {suggest(model, alike or known)}")
        if chosen.setdefault(who, model) != model:
            raise BadUsageError(f"--model gives {who or 'everyone'} two models: {chosen[who]} and {model}.")
    return chosen


def _use_model(dataset: "Dataset", who: str, model: str) -> UseModel:
    if who in ("", _SUBAGENTS):
        return UseModel(model, subagents=bool(who))
    roles = {role.lower(): role for role in dataset.sessions["role"].unique()}
    if who not in roles:
        raise BadUsageError(f"--model: {who} is neither `subagents` nor a role. {suggest(who, [*roles, _SUBAGENTS])}")
    return UseModel(model, target=Target(role=roles[who]))


def _print_table(rows: "pl.DataFrame", key: str, dataset: "Dataset", changes: list[ReplayedChange]) -> None:
    from harbour_tui.reports.report_table import as_table, with_tickets_named
    from harbour_tui.reports.table import paragraph

    if not rows["sessions"][-1]:
        warn("There is nothing to replay.")
        return
    width = terminal_width()
    sys.stdout.write(as_table(with_tickets_named(rows, key, dataset.no_tickets), key, _COLUMNS, width))
    used = {change.basis for change in changes} or {rows["basis"][-1]}
    notes = " ".join(note for basis, note in _NOTES_BY_BASIS.items() if basis in used)
    print(f"\n{paragraph(f'Costs are list prices. {notes}', width)}")
