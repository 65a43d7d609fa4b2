"""How much of what each step of a ticket reads, a session before it had read. After Harbour's step-overlap paper."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from harbour_tui.analysis.context.held import held_by_selection
from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.measures import IS_MAIN, SESSION_COUNT, count_where, percent, total
from harbour_tui.analysis.core.progress import NO_LISTENER, Listener
from harbour_tui.analysis.core.repeats import IS_FILE
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.rereads.costs import with_read_cost
from harbour_tui.fleets.schema import all_fleets
from harbour_tui.frames.tables import among
from harbour_tui.settings.query import Measure, Query
from harbour_tui.text.numbers import counted

_SIZE = pl.col("size")


def steps(dataset: Dataset, query: Query, listener: Listener = NO_LISTENER) -> pl.DataFrame:
    overlap = StepOverlap(Selection.of(dataset, query))
    if roles := _other_roles(overlap.selection):
        listed = ", ".join(f"{role} ({counted(sessions, 'session')})" for role, sessions in roles)
        listener.warn(f"Left out, since their fleet does not list them in role.steps: {listed}.")
    return overlap.by_pair() if query.by == "pair" else overlap.by_step()


def _other_roles(selection: Selection) -> list[tuple[str, int]]:
    """Returns each selected role that is no step of a fleet that has steps, with its number of sessions."""
    others = [
        (pl.col("fleet") == fleet.name) & ~among(fleet.steps, "role")
        for fleet in all_fleets(selection.settings.fleets)
        if fleet.steps
    ]
    roles = selection.sessions.filter(pl.any_horizontal(False, *others)).group_by("role").len()
    return roles.sort("len", "role", descending=[True, False]).rows()


def has_steps(dataset: Dataset) -> bool:
    """Returns whether some session is of a fleet that has steps."""
    fleets = [fleet.name for fleet in all_fleets(dataset.settings.fleets) if fleet.steps]
    return bool(dataset.frames.sessions.select(among(fleets, "fleet").any()).item())


def _step_sessions(dataset: Dataset) -> pl.DataFrame:
    """Returns the steps' sessions on tickets that have two steps or more. `order` is the step's place in its fleet."""
    listed = [(fleet.name, role) for fleet in all_fleets(dataset.settings.fleets) for role in fleet.steps]
    roles = list(dict.fromkeys(role for _, role in listed))
    order = pl.DataFrame(
        [(fleet, role, roles.index(role)) for fleet, role in dict.fromkeys(listed)],
        {"fleet": pl.String, "role": pl.String, "order": pl.Int64},
        orient="row",
    )
    return (
        dataset.sessions.filter(
            pl.col("ticket").is_not_null(), ~among(dataset.no_tickets, "ticket"), pl.col("turns") > 0
        )
        .join(order, on=["fleet", "role"])
        .filter(pl.col("role").n_unique().over("ticket") > 1)
        .sort("started", "session")
        .select("sid", "ticket", "order", "started", step="role", opens=pl.struct("ticket", "role").is_first_distinct())
    )


@dataclass(frozen=True, eq=False)
class StepOverlap:
    """Compares the selection's reads of repo files with those of all the steps' sessions that are loaded."""

    selection: Selection

    def by_step(self, measure: Measure = "cost") -> pl.DataFrame:
        """Returns a row for each step. Spend is in the columns `<measure>` and `reread_<measure>`."""
        follows = self._followed.group_by("sid", "thing").agg(crosses=(pl.col("earlier") != pl.col("step")).any())
        judged = self._reads.join(follows, on=["sid", "thing"], how="left")
        is_reread, opens = pl.col("crosses").is_not_null(), pl.col("opens")
        ours = self.selection.of_selected_calls(judged.filter(among(self.selection.sessions["sid"])))
        rows = ours.group_by("order", key="step").agg(
            SESSION_COUNT,
            reread_pct=percent(_SIZE.filter(is_reread).sum(), _SIZE.sum()),
            cross_step_pct=percent(_SIZE.filter(opens & pl.col("crosses")).sum(), _SIZE.filter(opens).sum()),
        )
        readers = self.selection.only(ours)
        spend = self._spend(readers, judged.filter(is_reread, among(readers.sessions["sid"])), measure)
        return rows.join(spend, on="key", how="left").sort("order").drop("order")

    def by_pair(self) -> pl.DataFrame:
        ours = self.selection.of_selected_calls(self._reads.filter(among(self.selection.sessions["sid"])))
        began = self._reads.group_by("ticket", earlier="step", earlier_order="order").agg(began=pl.col("at").min())
        again = ours.join(self._followed, on=["sid", "thing"]).group_by("sid", "earlier").agg(again=_SIZE.sum())
        return (
            ours.group_by("sid", "ticket", "step", "order", "started")
            .agg(_SIZE.sum())
            .join(began, on="ticket")
            .filter(pl.col("began") < pl.col("started"))
            .join(again, on=["sid", "earlier"], how="left")
            .group_by("order", "earlier_order", "earlier", "step")
            .agg(SESSION_COUNT, reread_pct=percent(pl.col("again").fill_null(0), _SIZE).median())
            .sort("order", "earlier_order")
            .select(pl.format("{}>{}", "earlier", "step").alias("key"), "earlier", "step", "sessions", "reread_pct")
        )

    @cached_property
    def _reads(self) -> pl.DataFrame:
        """Returns the reads on the selected sessions' tickets. Each counts for its session's ticket, not its beat's."""
        dataset = self.selection.dataset
        sessions = _step_sessions(dataset).filter(among(self.selection.sessions["ticket"].drop_nulls(), "ticket"))
        reads = dataset.touches.lazy().filter(IS_FILE, action="read").select("sid", "call", "at", "thing", "size")
        return reads.join(sessions.lazy(), on="sid").collect()

    @cached_property
    def _followed(self) -> pl.DataFrame:
        """Returns, by `sid` and `thing`, each `earlier` step that had read it before this session first did."""
        firsts = self._reads.group_by("ticket", "thing", "step", "sid").agg(pl.col("at").min())
        by_step = firsts.group_by("ticket", "thing", earlier="step").agg(earlier_at=pl.col("at").min())
        followed = firsts.join(by_step, on=["ticket", "thing"]).filter(pl.col("earlier_at") < pl.col("at"))
        return followed.select("sid", "thing", "step", "earlier")

    @staticmethod
    def _spend(readers: Selection, rereads: pl.DataFrame, measure: Measure) -> pl.DataFrame:
        """Returns by step what these sessions' turns cost, and the part of it that carried the re-reads."""
        turns = readers.turns.join(readers.sessions.lazy().select("sid", step="role"), on="sid")
        whole = turns.group_by("step").agg(
            total(measure),
            unpriced_turns=count_where(pl.col("cost").is_null()),
            windows=pl.col("window").filter(IS_MAIN).sum(),
        )
        results = readers.whole.calls.filter(IS_MAIN).select("sid", "enters", "resends", call="key")
        tokens = _SIZE * pl.col("resends") / readers.dataset.bytes_per_token
        carried = (
            held_by_selection(readers, rereads.lazy().join(results, on=["sid", "call"]))
            .group_by("step")
            .agg(held=tokens.sum())
        )
        paid = with_read_cost(readers, rereads, measure).lazy().group_by("step").agg(paid=pl.col("cost").sum())
        return (
            whole.join(carried, on="step", how="left")
            .join(paid, on="step", how="left")
            .select(
                percent(pl.col("held").fill_null(0), pl.col("windows")).alias("reread_carried_pct"),
                pl.when(pl.col(measure).is_not_null()).then(pl.col("paid").fill_null(0)).alias(f"reread_{measure}"),
                measure,
                "unpriced_turns",
                key="step",
            )
            .collect()
        )
