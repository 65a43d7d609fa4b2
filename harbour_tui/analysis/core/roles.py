"""What the fleets say of their roles, applied to sessions."""

import polars as pl

from harbour_tui.fleets.rules import RoleGroup
from harbour_tui.fleets.schema import all_fleets
from harbour_tui.frames.tables import among
from harbour_tui.settings.model import Settings


def has_role_in(group: RoleGroup, settings: Settings) -> pl.Expr:
    """Returns a filter for the sessions whose own fleet puts their role in the group."""
    return pl.any_horizontal(
        (pl.col("fleet") == fleet.name) & among(fleet.roles_in(group), "role") for fleet in all_fleets(settings.fleets)
    )


def with_dispatched_roles(sessions: pl.DataFrame, touches: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    """Gives the roles that depend on another session. Dispatching one's own ticket does not count."""
    for fleet in all_fleets(settings.fleets):
        ours = pl.col("fleet") == fleet.name
        for rule in fleet.dispatched_roles:
            senders = sessions.filter(ours, role=rule.by).select("sid", own="ticket")
            sent = touches.select("sid", "action", "thing").filter(among(senders["sid"]), action="dispatch")
            tickets = sent.join(senders, on="sid").filter(pl.col("thing").ne_missing(pl.col("own")))["thing"]
            renamed = ours & among(rule.roles, "role") & among(tickets, "ticket")
            sessions = sessions.with_columns(role=pl.when(renamed).then(pl.lit(rule.name)).otherwise("role"))
    return sessions
