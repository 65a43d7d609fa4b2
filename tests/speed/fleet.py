"""The part that opens ten times the fleet, as a lead sees it: in many people's exports."""

import sys
from dataclasses import replace

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.engine.export.tables import keyed_tables
from harbour_tui.frames.ledger import Ledger
from harbour_tui.frames.tables import Frames
from harbour_tui.settings.model import Settings
from harbour_tui.store import exports
from harbour_tui.store.store import Store
from harbour_tui.ui.panes.catalogue import TABS
from tests.speed.live import LOADED_SECONDS
from tests.speed.processes import Peak
from tests.speed.terminal import Terminal

_COPIES, _PEOPLE_A_COPY = 10, 10


def fleet(bench):
    """20,000 sessions in range, from 100 people's exports: opening each pane but Levers, and memory"""
    team = build_team(bench.stored_month / "harbour-tui" / "store", bench.scratch / "team")
    with Terminal(bench.home, team, "--since", "31d", "--no-store") as terminal, Peak(terminal.process.pid) as peak:
        terminal.shows("ended")
        terminal.settle(LOADED_SECONDS)
        tabs = {str(number): tab for number, tab in enumerate(TABS, 1) if tab != "Levers"}
        opened = {tabs[key]: terminal.press(key)[1] for key in (*list(tabs)[1:], "1")}
    print(opened, file=sys.stderr)
    note = ", ".join(f"{tab} {seconds:.2f} s" for tab, seconds in opened.items())
    bench.results.add("20,000 sessions: the slowest pane to open but Levers", max(opened.values()), "s", 1, note=note)
    bench.results.add("20,000 sessions: peak memory", peak.megabytes, "MB", 1500)


def build_team(store_folder, team):
    """The stored month ten times over, each with ids and tickets of its own, and shared out among ten people."""
    store, ledger = Store(store_folder), Ledger(Settings())
    ledger.put(store.read(set(store.index()["sid"])))
    month = Dataset(ledger.frames, Settings())
    sids = sorted(month.sessions["sid"])
    for person in range(_PEOPLE_A_COPY):
        own = month.frames.only(sids[person::_PEOPLE_A_COPY])
        for copy in range(_COPIES):
            name, frames = f"user-{copy}{person}", renamed(own, copy)
            frames = replace(frames, sessions=frames.sessions.with_columns(person=pl.lit(name)))
            with exports.locked(team / name, name):
                exports.replace_export(team / name, keyed_tables(dict(frames.tables()), name), name, set())
    return team


def renamed(frames, number):
    return Frames.map(
        frames,
        lambda frame: frame.with_columns(
            pl.col("sid") ^ number,
            pl.col("^(key|call|line_key|session|path|main_path)$") + f"-{number}",
            pl.col("^(ticket|thing)$").str.replace("LIN-", f"LIN-{number}0", literal=True),
        ),
    )
