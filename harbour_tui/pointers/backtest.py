"""How good each later session's pointer list would have been, built only from what came before it."""

import polars as pl

from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.groups import group_key, grouped
from harbour_tui.analysis.core.measures import percent
from harbour_tui.analysis.core.progress import NO_LISTENER, Listener
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.frames.tables import among
from harbour_tui.pointers.listing import within_budget
from harbour_tui.pointers.ticket_files import TicketFiles, checked_out_repos
from harbour_tui.settings.query import Query

_SCORES = pl.Schema({"key": pl.String(), **dict.fromkeys(("named", "opened", "found", "used"), pl.Int64())})


def backtest(dataset: Dataset, query: Query, listener: Listener = NO_LISTENER) -> pl.DataFrame:
    """Scores the list of each session that followed another on its ticket, even if that list was empty."""
    begun = dataset.turns.drop_nulls("ticket").group_by("ticket").agg(begun=pl.col("at").min())
    later = (
        Selection.of(dataset, query)
        .sessions.join(begun, on="ticket")
        .filter(pl.col("started") > pl.col("begun"))
        .sort("begun", "ticket", "started", "sid")
        .with_columns(at="started")
        .select("sid", "ticket", "started", group_key(query))
    )
    if later.is_empty():
        listener.warn("No session followed another on the same ticket, so there is no list to try.")
    touches = dataset.touches.filter(among(later["ticket"].unique(), "ticket")).partition_by("ticket", as_dict=True)
    repos, scores = checked_out_repos(dataset), []
    for sessions in listener.track(later.partition_by("ticket")):
        ticket = sessions.item(0, "ticket")
        ours = touches.get((ticket,), dataset.touches.clear())
        ticket_files = TicketFiles(dataset, ours, pl.col("ticket") == ticket, repos)
        for sid, _, started, key in sessions.rows():
            kept, _ = within_budget(ticket_files.pointers(before=started), dataset.settings)
            named = {pointer.thing for pointer in kept}
            own = [touch for touch in ticket_files.touches if touch["sid"] == sid]
            opened = {touch["thing"] for touch in own if touch["orienting"] and touch["action"] == "read"}
            used = named.intersection(touch["thing"] for touch in own)
            scores.append((key, len(named), len(opened), len(named & opened), len(used)))
    figures = [
        pl.len().cast(pl.Int64).alias("sessions"),
        pl.col("named").median().alias("median_named"),
        pl.col("opened").median().alias("median_opened"),
        percent(pl.col("found").sum(), pl.col("opened").sum()).alias("recall_pct"),
        percent(pl.col("used").sum(), pl.col("named").sum()).alias("precision_pct"),
    ]
    return grouped(pl.DataFrame(scores, _SCORES, orient="row"), figures, query, "sessions")
