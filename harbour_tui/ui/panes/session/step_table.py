"""The list of a session's beats and calls, which folds, and can jump to a row and back."""

from dataclasses import dataclass, replace

import polars as pl

from harbour_tui.analysis.session.beats import IS_BEAT, IS_PRODUCTIVE, IS_STEP
from harbour_tui.analysis.session.causes import Cause
from harbour_tui.analysis.session.stretches import IS_STRETCH
from harbour_tui.analysis.session.timeline import WHOLE_SPEND
from harbour_tui.ui.drawing.names import Row
from harbour_tui.ui.panes.session.step_rows import step_rows
from harbour_tui.ui.panes.session.timeline import Timeline
from harbour_tui.ui.widgets.table import Rows, Table, TableState

_MANY_BEATS, _MANY_ROWS = 5, 60
Fold = int | str  # a beat's number, or a stretch's key


@dataclass(frozen=True)
class Folds:
    """Says that all are folded or all are open, but for those toggled and those that the last jump went into."""

    folded: bool = False
    toggled: frozenset[Fold] = frozenset()
    visited: frozenset[Fold] = frozenset()

    @staticmethod
    def outline(steps: pl.DataFrame) -> "Folds":
        """Returns the folds that show every beat and stretch, and no call."""
        return Folds(True, frozenset(steps["under"].filter(steps["kind"] == "stretch")))

    @staticmethod
    def to_open_on(steps: pl.DataFrame) -> "Folds":
        outline, beats = Folds.outline(steps), steps.filter(IS_BEAT, pl.col("beat") > 0).height
        is_long = beats >= _MANY_BEATS or (beats > 1 and steps.height >= _MANY_ROWS)
        return outline if is_long or outline.toggled else Folds()

    def is_open(self, fold: Fold) -> bool:
        return fold in self.visited or self.folded == (fold in self.toggled)

    def toggle(self, fold: Fold) -> "Folds":
        wanted = not self.is_open(fold)
        toggled = self.toggled | {fold} if wanted == self.folded else self.toggled - {fold}
        return replace(self, toggled=toggled, visited=self.visited - {fold})

    def revealing(self, steps: pl.DataFrame, key: str | None) -> "Folds":
        at = steps["key"].index_of(key) if key else None
        if at is None or steps["kind"][at] == "beat":
            return self
        above = frozenset({steps["under"][at], steps["stretch"][at]} - {None, key})
        return self if all(map(self.is_open, above)) else replace(self, visited=above)

    def listed(self, steps: pl.DataFrame, is_sorted: bool) -> pl.DataFrame:
        """Returns the rows that show.

        An open beat or stretch has only a `beat_spend`, so that `spend` still adds up. In a sorted list it has no row.
        """
        beats = [beat for beat in steps["under"].unique() if beat is not None and self.is_open(beat)]
        stretches = [key for key in steps["stretch"].unique() if key and self.is_open(key)]
        in_open_beat = pl.col("under").is_in(beats).fill_null(True)
        is_open = in_open_beat & pl.col("stretch").is_in(stretches).fill_null(True)
        is_expanded = (IS_BEAT | IS_STRETCH) & is_open
        is_shown = IS_BEAT | (IS_STRETCH & in_open_beat) | is_open
        rows = steps.with_columns(open=is_open, beat_spend="spend", spend=pl.when(~is_expanded).then("spend"))
        return rows.filter(is_shown & ~is_expanded if is_sorted else is_shown)


class StepTable(Table):
    """Lists one session's steps. Each method that moves the cursor returns whether it found a row to go to."""

    def __init__(self, id: str) -> None:
        super().__init__(id)
        self._timeline: Timeline | None = None
        self._session: str | None = None  # that the folds are of
        self._folds = Folds()
        self._cause_rank: int | None = None  # of the cause that was last gone to
        self._jumped_from: tuple[TableState, Folds] | None = None
        self._arrangement = (False, False)  # whether the rows were listed for a filter, and for a sort

    @property
    def has_jumped(self) -> bool:
        return self._jumped_from is not None

    @property
    def is_at_end(self) -> bool:
        return self._timeline is not None and self.mark.key == self._timeline.steps["key"].last()

    @property
    def selected_cause(self) -> Cause | None:
        """Returns the cause that was last gone to, while the cursor is still on its row."""
        if self._timeline is None or (rank := self._cause_rank) is None:
            return None
        causes = self._timeline.why.ranked[rank : rank + 1]
        return next((cause for cause in causes if cause.step == self.mark.key), None)

    def clear(self) -> None:
        self._timeline = None
        super().clear()

    def show_session(self, timeline: Timeline | None) -> None:
        """Lists a session. The folds are kept for as long as it is the same one."""
        self._timeline = timeline
        if timeline is None:
            self.fill(Rows.none("No session matches."), "Calls")
            return
        if self._session != timeline.session["session"]:
            self._session, self._cause_rank = timeline.session["session"], None
            self._folds = Folds.to_open_on(timeline.steps)
        if self.mark.key is None and not self._folds.folded:
            self.restore(TableState(next(iter(timeline.steps.filter(IS_STEP)["key"]), None)))
        self._list(self._folds.revealing(timeline.steps, self.mark.key))

    def list_again_if_rearranged(self) -> None:
        """Lists the rows afresh once a filter or a sort has begun or ended."""
        if self._timeline and self._arrangement != (bool(self.mark.filter), bool(self.mark.sort)):
            self._list(self._folds.revealing(self._timeline.steps, None if self.mark.filter else self.mark.key))

    def toggle_fold(self, row: Row) -> None:
        self.set_filter("")
        self._list(self._folds.toggle(row["stretch"] or row["beat"]))

    def fold_or_open_all(self) -> None:
        if not (self._timeline and (row := self.selected)):
            return
        if self.rows.frame.select((IS_STEP & pl.col("under").is_not_null()).any()).item():
            its_beat = IS_BEAT & pl.col("beat").eq_missing(row["under"])
            self.go_to(pl.col("key") == row["stretch"] if row["stretch"] else its_beat)
            self._list(Folds.outline(self._timeline.steps))
        else:
            self._list(Folds())

    def reveal(self, key: str) -> None:
        """Selects a row, and opens the beat and the stretch that it is folded into."""
        if self._timeline and key not in self.shown["key"]:
            self.restore(TableState(key, moved=True))
            self._list(self._folds.revealing(self._timeline.steps, key))
        self.select(key)

    def go_to(self, wanted: pl.Expr, last: bool = False) -> bool:
        """Selects the first row that is wanted, or the last."""
        if not self._timeline or (keys := self._timeline.steps.filter(wanted)["key"]).is_empty():
            return False
        self.reveal(keys[-1 if last else 0])
        return True

    def go_to_end(self) -> bool:
        return self.go_to(pl.lit(True), last=True)

    def go_to_next_beat(self, direction: int) -> bool:
        here = (self._timeline and self._timeline.steps["key"].index_of(self.mark.key)) or 0
        return self.go_to(IS_BEAT & (pl.int_range(pl.len()) * direction > here * direction), last=direction < 0)

    def jump_to_productive_call(self) -> bool:
        """Jumps to this beat's productive call, or from that to the next beat's, and after the last to the first."""
        if not (row := self.selected):
            return False
        beat = (row["under"] or 0) + (1 if row["kind"] == "call" and row["productive"] else 0)
        return self._jump_to(IS_PRODUCTIVE & (pl.col("beat") >= beat)) or self._jump_to(IS_PRODUCTIVE)

    def jump_to_most_expensive_turn(self) -> bool:
        """Jumps to the chart's highest turn, and in it to the row that cost most."""
        if not self._timeline or self._timeline.why.spend is None or self._timeline.turns.is_empty():
            return False
        turn = self._timeline.turns.select(pl.col("column").get(WHOLE_SPEND.arg_max())).item()
        spend = pl.when(IS_STEP, column=turn).then(pl.sum_horizontal("spend", "subagent_spend"))
        return self._jump_to(spend == spend.max())

    def jump_to_next_cause(self) -> bool:
        """Jumps to the largest cause of its spend, and each time after that to the next largest."""
        if not (self._timeline and (ranked := self._timeline.why.ranked)):
            return False
        self._cause_rank = 0 if self._cause_rank is None else (self._cause_rank + 1) % len(ranked)
        return self._jump_to(pl.col("key").eq_missing(ranked[self._cause_rank].step))

    def jump_back(self) -> bool:
        """Returns to the row and the folds from which the first of the jumps left."""
        if not self._jumped_from:
            return False
        (mark, folds), self._jumped_from, self._cause_rank = self._jumped_from, None, None
        self.restore(mark)
        self._list(folds)
        return True

    def forget_jump(self) -> None:
        self._jumped_from = None

    def _jump_to(self, wanted: pl.Expr) -> bool:
        left = self._jumped_from or (self.mark, self._folds)
        if found := self.go_to(wanted):
            self._jumped_from = left
        return found

    def _list(self, folds: Folds) -> None:
        """Lists the rows that these folds show. A filter looks inside folded beats too."""
        self._folds = folds
        if self._timeline:
            is_filtered, is_sorted = self._arrangement = bool(self.mark.filter), bool(self.mark.sort)
            listed = (Folds() if is_filtered else folds).listed(self._timeline.steps, is_sorted)
            self.take(step_rows(self._timeline, listed, is_nested=not (is_filtered or is_sorted)))
