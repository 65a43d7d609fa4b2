"""Finds the tickets that only all sessions' keys can tell from other words: lower-case ones, and mentions."""

from collections.abc import Collection

import polars as pl

from harbour_tui.fleets.schema import PLAIN
from harbour_tui.fleets.tickets import keys_in, ticket_in_branch
from harbour_tui.frames.tables import Frames, among


def known_ticket_keys(frames: Frames) -> set[str]:
    """Returns every ticket key in use. A session stored without its keys gives those in its tickets and prompts."""
    keys = set(frames.sessions["ticket_keys"].explode().drop_nulls().unique())
    if len(without := frames.sessions.filter(pl.col("ticket_keys").is_null())["sid"]):
        texts = pl.concat([frames.beats.filter(among(without))["ticket"], frames.blocks.filter(among(without))["text"]])
        keys |= keys_in("\n".join(texts.drop_nulls().unique()))
    return keys


def branch_tickets(frames: Frames, own_keys: Collection[str]) -> pl.DataFrame:
    """Returns a row for each beat whose ticket changes. Beat 0 stands for the session, and follows beat 1."""
    branch = pl.coalesce("branch", pl.col("ticket").str.extract("@(.+)"))
    beats = frames.beats.select("sid", "beat", "ticket", "mentioned", branch=branch)
    beats = beats.filter(pl.col("branch").str.contains(r"-\d") | pl.col("mentioned").is_not_null())
    keys = {*own_keys, *known_ticket_keys(frames)} if beats.height else ()
    tickets = {name: ticket_in_branch(name, keys) for name in beats["branch"].drop_nulls().unique()}
    beats = beats.with_columns(named=pl.col("branch").replace_strict(tickets, default=None, return_dtype=pl.String))
    mentioned = pl.when(_key("mentioned").is_in([*own_keys, *_trackers_keys(frames, beats)])).then("mentioned")
    changed = (
        beats.with_columns(new_ticket=pl.coalesce("named", mentioned))
        .filter(pl.col("new_ticket").is_not_null(), pl.col("new_ticket").ne_missing(pl.col("ticket")))
        .select("sid", "beat", "new_ticket")
    )
    return pl.concat([changed, changed.filter(beat=1).with_columns(beat=pl.lit(0, pl.Int64))])


def _trackers_keys(frames: Frames, beats: pl.DataFrame) -> list[str]:
    """Returns the keys that some plain beat is known to be on, or that two sessions mention.

    Other fleets' sessions have no say, since a range does not load them all.
    """
    if beats["mentioned"].is_null().all():
        return []
    plain = frames.beats.filter(among(frames.sessions.filter(fleet=PLAIN)["sid"]))
    mentions = plain.group_by(_key("mentioned")).agg(pl.col("sid").n_unique()).filter(pl.col("sid") > 1)
    keys = (plain.select(_key("ticket")), beats.select(_key("named")), mentions.select("key"))
    return pl.concat(keys)["key"].drop_nulls().unique().to_list()


def _key(column: str) -> pl.Expr:
    return pl.col(column).str.extract(r"^([A-Z][A-Z0-9]+)-\d+$").alias("key")


def with_branch_tickets(frame: pl.DataFrame, changes: pl.DataFrame) -> pl.DataFrame:
    if changes.is_empty():
        return frame
    on = ["sid", "beat"] if "beat" in frame.columns else ["sid"]
    changes = changes if "beat" in on else changes.filter(beat=0)
    found = frame.select(on).join(changes, on=on, how="left", maintain_order="left")["new_ticket"]
    return frame.with_columns(ticket=pl.coalesce(found, "ticket"))
