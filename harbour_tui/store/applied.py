"""Which findings the user has marked as applied: one small private file beside the store."""

from collections.abc import Callable
from pathlib import Path

import polars as pl

from harbour_tui.frames.applied import APPLIED
from harbour_tui.store.files import file_lock, replace_file
from harbour_tui.store.parquet import DamagedError, NewerFormatError, indented_json, read_manifest

FORMAT = 1
_LOCK_SECONDS = 2
_FAILURES = (OSError, DamagedError, NewerFormatError)


class AppliedMarks:
    """Keeps the marks. With no store or an unusable file, which is never written over, they last only for the run."""

    def __init__(self, store: Path | None = None) -> None:
        self.path = store.with_name("applied.json") if store else None
        self.frame = APPLIED.to_frame()
        self.problem: str | None = None
        try:
            self.frame = _read(self.path) if self.path else self.frame
        except _FAILURES as error:
            self._note_failure(error)

    @property
    def are_kept(self) -> bool:
        return self.path is not None and self.problem is None

    def add(self, mark: pl.DataFrame) -> None:
        self._change(lambda marks: pl.concat([marks, mark]).unique("key", keep="last", maintain_order=True))

    def remove(self, key: str) -> None:
        self._change(lambda marks: marks.filter(pl.col("key") != key))

    def _change(self, change: Callable[[pl.DataFrame], pl.DataFrame]) -> None:
        marks = change(self.frame)
        if self.path and self.are_kept:
            try:
                with file_lock(self.path.with_suffix(".lock"), _LOCK_SECONDS):
                    marks = change(_read(self.path))  # another dashboard may have marked something
                    replace_file(self.path, indented_json({"format": FORMAT, "marks": marks.to_dicts()}))
            except _FAILURES as error:
                self._note_failure(error)
        self.frame = marks

    def _note_failure(self, error: Exception) -> None:
        cause = f"it {error}" if isinstance(error, NewerFormatError) else getattr(error, "strerror", None) or error
        self.problem = f"Could not use {self.path} ({cause}), so what you mark as applied lasts only for this run."


def _read(path: Path) -> pl.DataFrame:
    if not path.exists():
        return APPLIED.to_frame()
    try:
        marks = pl.DataFrame(read_manifest(path, FORMAT)["marks"], {**APPLIED, "at": pl.String()})
        marks = marks.with_columns(pl.col("at").str.to_datetime("%+").cast(APPLIED["at"]))
        if marks.drop_nulls(["key", "lever", "target", "at"]).height == marks.height:
            return marks
    except (KeyError, TypeError, ValueError, AttributeError, pl.exceptions.PolarsError):
        pass
    raise DamagedError(path.name)
