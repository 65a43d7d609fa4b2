"""Everything that is loaded, as the analyses see it: with repo aliases applied and labels that span sessions."""

import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any, TypeVar

import polars as pl

from harbour_tui.agents.processes import Processes
from harbour_tui.analysis.core.branch_tickets import branch_tickets, with_branch_tickets
from harbour_tui.analysis.core.measures import IS_MAIN
from harbour_tui.analysis.core.repeats import classify_reads
from harbour_tui.analysis.core.repo_names import repo_renames, windows_spellings, with_repos_renamed
from harbour_tui.analysis.core.roles import with_dispatched_roles
from harbour_tui.analysis.core.turn_labels import TurnLabels
from harbour_tui.analysis.outcomes.pieces import Outcomes
from harbour_tui.facts.rows import NO_TEXT
from harbour_tui.frames.applied import APPLIED
from harbour_tui.frames.commits import RepoHistory
from harbour_tui.frames.tables import SCHEMAS, Frames, among
from harbour_tui.host.trial import Handout, Trial
from harbour_tui.settings.model import Settings
from harbour_tui.text.display import safe
from harbour_tui.text.numbers import counted

NO_READINGS = pl.DataFrame(
    schema={"agent": pl.String, "session": pl.String, "transcript": pl.String, **SCHEMAS["quotas"]}
).drop("sid")
_MOST_UNPRICED = 0.1  # of the tokens
T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Dataset:
    """Holds all that is loaded, and works out each derived frame when it is first asked for."""

    frames: Frames
    settings: Settings
    history: RepoHistory = field(default_factory=RepoHistory)
    machine: str = "this machine"  # the name of the source that is no export
    applied: pl.DataFrame = field(default_factory=APPLIED.to_frame)  # the findings that the user has marked
    trials: tuple[Trial, ...] = ()  # that were started on this machine
    handouts: tuple[Handout, ...] = ()  # by the hook, for those trials
    readings: pl.DataFrame = field(default_factory=NO_READINGS.clone)  # of quotas, that the status line has kept
    left_out: tuple[str, ...] = ()  # what could not be read at all, such as "the export of ann"
    processes: Processes = field(default_factory=dict)  # for a report; a dashboard has them in each snapshot
    _results: dict[Hashable, tuple[Hashable, Any]] = field(default_factory=dict, init=False)  # that `once` keeps

    @cached_property
    def sessions(self) -> pl.DataFrame:
        sessions = self.aliased(self.frames.sessions, "repo", "start_repo", "ticket")
        sessions = with_dispatched_roles(sessions, self.touches, self.settings)
        person = pl.coalesce("person", "source")
        named = person.str.to_lowercase().replace_strict(self.settings.people, default=person, return_dtype=pl.String)
        if NO_TEXT in sessions["title"]:  # such an export's session goes by its ticket and the start of its id
            stand_in = pl.concat_str("ticket", pl.col("session").str.head(8), separator=" ", ignore_nulls=True)
            sessions = sessions.with_columns(title=pl.when(title=NO_TEXT).then(stand_in).otherwise("title"))
        return sessions.with_columns(machine=pl.col("source").fill_null(self.machine), person=named)

    @cached_property
    def beats(self) -> pl.DataFrame:
        # A mention that has not become the ticket is a word of a prompt, and must not reach an export.
        return self.aliased(self.frames.beats, "ticket").drop("mentioned")

    @cached_property
    def turns(self) -> pl.DataFrame:
        return self.aliased(self.frames.turns, "ticket")

    @cached_property
    def calls(self) -> pl.DataFrame:
        return self.aliased(self.frames.calls, "item")

    @cached_property
    def touches(self) -> pl.DataFrame:
        return self.aliased(self.frames.touches, "repo", "thing", "ticket")

    @cached_property
    def blocks(self) -> pl.DataFrame:
        return self.aliased(self.frames.blocks, "item")

    @cached_property
    def quotas(self) -> pl.DataFrame:
        """Returns the readings in transcripts, and the status line's of these sessions."""
        ids = self.frames.sessions.select("sid", "session").unique("session", keep="first")
        kept = self.readings.join(ids, on="session", maintain_order="left")
        return pl.concat([self.frames.quotas, kept.select(self.frames.quotas.columns)])

    @cached_property
    def labels(self) -> TurnLabels:
        return TurnLabels(self.sessions, self.beats, self.turns, self.calls, self.history.pulls, self.outcomes)

    @cached_property
    def outcomes(self) -> Outcomes:
        return Outcomes(self.sessions, self.turns, self.touches, self.no_tickets, self.history)

    @cached_property
    def bytes_per_token(self) -> pl.Expr:
        """Returns the ratio for any row with a `sid`. A session goes by the model that it started on."""
        usual = self.settings.bytes_per_token_of()
        first = self.turns.select("sid", "thread", "turn", "model").filter(IS_MAIN, turn=1)
        ratio: pl.Expr = pl.lit(usual)
        for model, sids in first.group_by("model").agg("sid").rows():
            if (own := self.settings.bytes_per_token_of(model)) != usual:
                ratio = pl.when(among(sids)).then(own).otherwise(ratio)
        return ratio

    @cached_property
    def result_tokens(self) -> pl.Expr:
        """Estimates a call's result in tokens, from the bytes of its text and the size of its images."""
        return pl.col("size") / self.bytes_per_token + pl.col("image_tokens").fill_null(0)

    def usual_bytes_per_token(self, sessions: pl.DataFrame) -> float:
        ratios = sessions.select("sid").with_columns(ratio=self.bytes_per_token)
        return ratios.select(pl.median("ratio")).item() or self.settings.bytes_per_token_of()

    def mostly_priced(self, turns: pl.Expr | bool = True) -> bool:
        """Returns whether dollars can stand for the spend. `turns` narrows it to some of them."""
        tokens = pl.col("tokens")
        is_too_many = tokens.filter(pl.col("cost").is_null()).sum() > _MOST_UNPRICED * tokens.sum()
        return not self.turns.lazy().filter(turns).select(is_too_many).collect().item()

    def priced_by_agent(self) -> pl.DataFrame:
        """Returns each `model` with `turns` that have no rate, and the `cost` that the agent recorded for those."""
        turns = self.turns.lazy().filter("priced_by_agent")
        return turns.group_by("model").agg(turns=pl.len(), cost=pl.sum("cost")).sort("model").collect()

    @cached_property
    def left_out_note(self) -> str | None:
        """Returns the sentence that goes beside a total, if something could not be read."""
        files = self.frames.files.filter(pl.col("problem").is_not_null()).height
        unread = [*self.left_out, *([f"all or part of {counted(files, 'transcript')}"] if files else [])]
        return f"This leaves out what could not be read: {safe(', '.join(unread))}." if unread else None

    @cached_property
    def first_turn_at(self) -> datetime | None:
        """Returns the first turn of all. For a session whose turns were left in the store, its start stands in."""
        first: datetime | None = self.turns.select(pl.min("at")).item()
        earlier = self.sessions.filter(pl.col("turns") > 0, pl.col("last_at") < first if first else True)
        return earlier.select(pl.min("started")).item() or first

    @cached_property
    def last_turn_at(self) -> datetime | None:
        last: datetime | None = self.turns.select(pl.max("at")).item()
        return last

    @cached_property
    def no_tickets(self) -> frozenset[str]:
        """Returns the keys that stand for no ticket: a session that has none carries its repo's name in that place."""
        return frozenset(self.sessions["start_repo"].drop_nulls().unique())

    @cached_property
    def reads(self) -> pl.DataFrame:
        """Returns every read, classified against all the others."""
        return classify_reads(self.touches, self.history.changes, self.no_tickets)

    def reads_of(self, sessions: pl.DataFrame) -> pl.DataFrame:
        """Returns these sessions' reads, classified against all that is loaded. A few need only their own tickets."""
        theirs = among(sessions["sid"])
        if "reads" in self.__dict__ or sessions.height * 4 > self.sessions.height:
            return self.reads.filter(theirs)
        tickets = self.touches.filter(theirs)["ticket"].drop_nulls().unique()
        related = self.touches.filter(theirs | among(tickets, "ticket"))
        return classify_reads(related, self.history.changes, self.no_tickets).filter(theirs)

    def rows_of(self, frame: pl.DataFrame, sessions: pl.DataFrame) -> pl.LazyFrame:
        everything = sessions.height == self.sessions.height
        return frame.lazy() if everything else frame.lazy().filter(among(sessions["sid"]))

    def once(self, name: Hashable, compute: Callable[[], T], version: Hashable = None) -> T:
        """Keeps one result under each name. What changes with the clock goes in the `version`, so as not to pile up."""
        kept = self._results.get(name)
        if kept is None or kept[0] != version:
            kept = self._results[name] = version, compute()
        result: T = kept[1]
        return result

    @cached_property
    def _repo_renames(self) -> pl.DataFrame:
        return repo_renames(self.frames.sessions, self.history)

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return windows_spellings(self.frames, self._repo_renames)

    @cached_property
    def _branch_tickets(self) -> pl.DataFrame:
        return branch_tickets(self.frames, self.settings.ticket_keys)

    def aliased(self, frame: pl.DataFrame, *columns: str) -> pl.DataFrame:
        """Applies the tickets that branches name, and renames repos as their remotes and then the settings say."""
        if "ticket" in columns:
            frame = with_branch_tickets(frame, self._branch_tickets)
        frame = with_repos_renamed(frame, self._repo_renames, columns)
        if self._spellings:
            frame = frame.with_columns(pl.col(columns).replace(self._spellings))
        for old, new in self.settings.aliases.items():
            literal = re.sub(r"([\\.+*?()|\[\]{}^$])", r"\\\1", old)
            aliased = pl.col(columns).str.replace(
                rf"^(ticket )?{literal}([:#@]|$)", f"${{1}}{new.replace('$', '$$')}${{2}}"
            )
            frame = frame.with_columns(aliased)
        return frame
