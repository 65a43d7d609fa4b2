import polars as pl
import pytest

from harbour_tui.store.parquet import DamagedError


@pytest.fixture
def no_trial_reads(monkeypatch):
    """For a test that loses a manifest and leaves its tables sound. It saves starting a process to try each."""

    def read(path):
        if not path.exists():
            raise DamagedError(path.name, "is missing")
        return pl.read_parquet(path)

    monkeypatch.setattr("harbour_tui.store.segments.read_unchecked", read)
