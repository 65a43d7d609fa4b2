"""Which of a session's beats and stretches show their calls."""

from dataclasses import dataclass, replace

import polars as pl

from harbour_tui.analysis.session.beats import IS_BEAT
from harbour_tui.analysis.session.stretches import IS_STRETCH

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
