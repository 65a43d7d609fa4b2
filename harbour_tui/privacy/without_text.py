"""Takes out of an export all that a person or a model typed, and every name from outside a git repo."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import polars as pl

from harbour_tui.facts.rows import NO_TEXT
from harbour_tui.fleets.schema import PLAIN
from harbour_tui.frames.tables import Frames, among
from harbour_tui.privacy.repos import SessionRepos

_OUR_ITEMS = ("edit results", "failed reads", "fetched prompts", "shell housekeeping", "subagents' reports")
_PROGRAM = r"^([a-z_][\w.+-]{0,40})(?: |$)"  # not a path, nor a request like `GET /issues`
_SCRIPT = r"^.*\.[a-z]+1?$"  # which is a file's name, and may be anywhere
_KEY = r"^(?:ticket )?([A-Z][A-Z0-9]{1,9})-\d+$"
_NAMED_BY_PATH = ("memory", "other", "code", "tests", "docs", "data")  # blocks


def without_text(frames: Frames, own_keys: Collection[str]) -> Frames:
    """Returns the frames with no text but paths in git repos, tickets with a known key and programs' names."""
    repos = SessionRepos(frames)
    public = _Public(repos.in_git(), _known_keys(frames, own_keys), frames.sessions)
    item, is_shell = pl.col("item"), pl.col("tool_kind") == "shell"
    name = pl.col("program").str.extract(_PROGRAM).str.replace(_SCRIPT, "script")
    program = pl.when(is_shell).then(name).otherwise(pl.col("program"))
    is_known_thing = public.file("thing") | ((pl.col("kind") == "ticket") & public.ticket("thing"))
    # What else was read keeps a made-up name, by which a repeat is still known.
    made_up = pl.format("{} {}", "kind", pl.col("thing").rank("dense"))
    is_ticket = item.str.starts_with("ticket ") & public.ticket("item")
    kept_item = pl.when(public.file("item") | is_ticket | item.is_in(_OUR_ITEMS)).then(item)
    in_checkout = _pair("cwd").is_in(repos.checkouts().select(_pair("cwd")).to_series().implode())
    in_start = public.repo(public.start) & (pl.col("cwd") + "/").str.starts_with(public.checkout + "/")
    return replace(
        frames,
        sessions=frames.sessions.with_columns(
            *(pl.when(public.repo(pl.col(name))).then(name) for name in ("repo", "start_repo")),
            *(pl.when(public.repo(public.start)).then(name).otherwise(pl.lit("")) for name in ("path", "checkout")),
            public.own_ticket,
            pl.col("ticket_keys").list.filter(pl.element().is_in(public.keys.implode())),
            title=pl.lit(NO_TEXT),
        ),
        beats=frames.beats.with_columns(public.own_ticket, title=pl.lit(NO_TEXT)),
        turns=frames.turns.with_columns(public.own_ticket),
        calls=frames.calls.with_columns(program=program).with_columns(
            command=pl.lit(""),
            check=pl.lit(None, pl.String),
            error=pl.lit(None, pl.String),
            milestone_name=pl.lit(None, pl.String),
            cwd=pl.when(in_checkout | in_start).then("cwd").otherwise(pl.lit("")),
            summary=pl.when(public.file("item"))
            .then(item.str.splitn(":", 2).struct[1])
            .when(is_shell)
            .then("program")
            .fill_null(""),
            item=pl.coalesce(kept_item, pl.when(is_shell).then("program"), "tool"),
        ),
        touches=frames.touches.with_columns(
            public.own_ticket,
            repo=pl.when(public.repo(pl.col("repo"))).then("repo"),
            thing=pl.when(is_known_thing).then("thing").otherwise(made_up),
        ),
        blocks=frames.blocks.with_columns(
            text=pl.lit(None, pl.String),
            item=pl.when(pl.col("block").is_in(_NAMED_BY_PATH) & ~public.file("item")).then("block").otherwise(item),
        ),
    )


def without_subjects(tables: Mapping[str, pl.DataFrame]) -> dict[str, pl.DataFrame]:
    """Takes the commits' subjects out of the links and outcomes."""
    return {
        name: rows.with_columns(pl.lit(None, pl.String).alias(column) for column in rows.columns if "subject" in column)
        for name, rows in tables.items()
    }


class _Public:
    """Gives filters, over any rows with a `sid`, for the names that may be shown."""

    def __init__(self, in_git: pl.DataFrame, keys: pl.Series, sessions: pl.DataFrame) -> None:
        self._repos, self.keys = in_git.select(_pair("repo")).to_series(), keys
        self._has_own_tickets = among(sessions.filter(pl.col("fleet") != PLAIN)["sid"])
        self.start, self.checkout = (
            pl.col("sid").replace_strict(sessions["sid"], sessions[name], default=None, return_dtype=pl.String)
            for name in ("start_repo", "checkout")
        )

    def repo(self, name: pl.Expr) -> pl.Expr:
        return _pair(name).is_in(self._repos.implode()).fill_null(False)

    def file(self, column: str) -> pl.Expr:
        return self.repo(pl.col(column).str.extract("^([^:]+):"))

    def ticket(self, column: str) -> pl.Expr:
        """Matches a ticket that has a known key or starts with a public repo: `shop`, `shop#12` or `shop@branch`."""
        has_known_key = pl.col(column).str.extract(_KEY).is_in(self.keys.implode()).fill_null(False)
        repo = pl.col(column).str.extract("^(?:ticket )?([^#@]+)")
        return self._has_own_tickets | has_known_key | self.repo(repo)

    @property
    def own_ticket(self) -> pl.Expr:
        """Returns the `ticket` column. Work whose ticket is hidden counts as its repo's work with no ticket."""
        is_shown = pl.col("ticket").is_null() | self.ticket("ticket")
        return pl.when(is_shown).then("ticket").when(self.repo(self.start)).then(self.start).alias("ticket")


def _pair(name: str | pl.Expr) -> pl.Expr:
    return pl.concat_str("sid", name, separator=" ")


def _known_keys(frames: Frames, own_keys: Collection[str]) -> pl.Series:
    """Returns the keys that the settings, a branch, a tracker or a fleet has. A prompt alone makes none known."""
    branches = pl.concat([frames.turns["branch"], frames.beats["branch"]]).unique()
    in_branches = branches.str.to_uppercase().str.extract_all(r"[A-Z][A-Z0-9]{1,9}-\d").explode().str.head(-2)
    settled = frames.sessions.filter((pl.col("fleet") != PLAIN) | (pl.col("title") == NO_TEXT))["sid"]
    tickets = pl.concat([frames.touches.filter(kind="ticket")["thing"], frames.beats.filter(among(settled))["ticket"]])
    own = pl.Series(list(own_keys), dtype=pl.String)
    return pl.concat([own, in_branches, tickets.str.extract(_KEY)]).drop_nulls().unique()
