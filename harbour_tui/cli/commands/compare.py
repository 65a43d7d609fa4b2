"""`harbour-tui compare`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from harbour_tui.cli.options import Options, format_option, paths_argument, shared_options
from harbour_tui.cli.output import load_and_warn, print_rows, terminal_width, warn
from harbour_tui.errors import BadUsageError
from harbour_tui.settings.query import Query

if TYPE_CHECKING:
    from harbour_tui.analysis.compare.differences import Comparison
    from harbour_tui.analysis.compare.sides import Side
    from harbour_tui.analysis.core.dataset import Dataset


@click.command(
    epilog="""A SIDE is a PATH, FROM..TO with either end left open, or GROUP=VALUE for any group of `report usage`.
FROM and TO are written as for --since and --until. Sessions are picked by their start, and count whole.

\b
Examples:
  harbour-tui compare --a 14d..7d --b 7d..
  harbour-tui compare --a 2026-11-01..2026-11-07 --b 2026-11-08..2026-11-14 --role review
  harbour-tui compare --a model=claude-sonnet-4-6 --b model=claude-opus-4-6
  harbour-tui compare --a runs/before --b runs/after --format csv
  harbour-tui compare --demo --marker "[file-pointer v1]"
  harbour-tui compare --demo --a 48h..24h --b 24h.. --role mayor
  harbour-tui compare --demo --a baseline --b indexed"""
)
@paths_argument
@click.option("--a", "first", metavar="SIDE", help="The side to compare against: before the change.")
@click.option("--b", "second", metavar="SIDE", help="The side with the change.")
@click.option("--marker", metavar="TEXT", help="Instead: sessions without (a) and with (b) this text in a prompt.")
@format_option
@shared_options
def compare(options: Options, first: str | None, second: str | None, marker: str | None, form: str) -> None:
    """Compare two periods, groups of sessions or folders."""
    if options.demo and not (first or second or marker):
        from harbour_tui.engine.demo import DEMO_MARKER

        marker = DEMO_MARKER
    if marker and not (first or second):
        from harbour_tui.engine.markers import marker_sides

        with options.inputs() as inputs:
            dataset = load_and_warn(options, inputs, git=True, links=True).dataset
            a, b = marker_sides(dataset, options.query, marker)
    elif first and second and not marker:
        a, b = _sides(options, {"--a": first, "--b": second})
    else:
        raise BadUsageError("Give both --a SIDE and --b SIDE, or else --marker TEXT. Example: --a 14d..7d --b 7d..")
    from harbour_tui.analysis.compare.differences import compare as compare_sides

    _print(compare_sides(a, b, options.query), a, b, options.query, form)


def _sides(options: Options, given: dict[str, str]) -> list["Side"]:
    from harbour_tui.analysis.compare.sides import Side
    from harbour_tui.settings.comparison_sides import SideQuery, parse_side

    chosen = {option: parse_side(option, side, options.query) for option, side in given.items()}
    if options.paths and not any(chosen.values()):
        raise BadUsageError("--a and --b are both folders, so there is no use for another PATH.")
    loaded: dict[tuple[Path, ...], Dataset] = {}
    sides = []
    for option, side in given.items():
        own = options if chosen[option] else _in_folder(options, side)
        if own.paths not in loaded:
            with own.inputs() as inputs:
                loaded[own.paths] = load_and_warn(own, inputs, git=True, links=True).dataset
        sides.append(Side.of(side, loaded[own.paths], *(chosen[option] or SideQuery(options.query))))
    return sides


def _in_folder(options: Options, side: str) -> Options:
    if not options.demo:
        return replace(options, paths=(Path(side),))
    from harbour_tui.engine.demo import sample_arms

    if side not in (arms := sample_arms()):
        raise BadUsageError(f"With --demo, a side is a period like 48h..24h, or the folder {' or '.join(arms)}.")
    return replace(options, paths=(arms[side],), demo=False, no_store=True)


def _print(comparison: "Comparison", a: "Side", b: "Side", query: Query, form: str) -> None:
    from harbour_tui.analysis.compare.comparability import CORRECTNESS
    from harbour_tui.analysis.stats.factors import FACTORS
    from harbour_tui.reports.comparison import comparison_table
    from harbour_tui.reports.table import paragraph
    from harbour_tui.text.display import safe
    from harbour_tui.text.numbers import counted

    if form != "table":
        import polars as pl

        split = comparison.split.select("repo", "role", pl.col(*FACTORS).name.prefix("total_from_"), headline=True)
        rows = comparison.rows.join(split, on=["repo", "role", "headline"], how="left", maintain_order="left")
        print_rows(rows, form)
        warn(CORRECTNESS)
    elif comparison.rows.height:
        width = terminal_width()
        for name, side in (("a", a), ("b", b)):
            print(safe(f"{name}: {side.label} ({counted(side.sessions.height, 'session')})"))
        print(f"\n{comparison_table(comparison, query.measure, width)}\n")
        unit = "dollars at list price" if query.measure == "cost" else query.measure
        chance = "By chance alone, about one interval in twenty misses zero: go by each table's first row."
        print(paragraph(f"Spend is in {unit}. {chance} {CORRECTNESS}", width), flush=True)
    for warning in comparison.warnings:
        warn(warning)
