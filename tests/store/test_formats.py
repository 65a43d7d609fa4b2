"""What was stored or exported in format 1 must always open whole.

`format_1/` was written by the first release, from synthetic transcripts. Never write it again: add a new folder.
"""

import os
import re
import shutil
from pathlib import Path

import polars as pl
import pytest

from harbour_tui.store.exports import Export
from harbour_tui.store.lists import as_texts
from harbour_tui.store.store import Store

FORMAT_1 = Path(__file__).with_name("format_1")
MANUAL = Path(__file__).parents[2] / "docs" / "store.md"
PRICED = ["window", "tier", "tokens", "units", "cost", "read_price", "write_price", "output_price", "priced_by_agent"]


@pytest.fixture
def old_store(store):
    return shutil.copytree(FORMAT_1 / "store", store)


def assert_the_spend_is_there(rows):
    """A review of five turns with a subagent's one, and a plain session of two. Each read 100 tokens."""
    found = {role: (row["sessions"], row["turns"], row["input"]) for role, row in rows.items()}
    assert found == {"review": (1, 6, 600), "interactive": (1, 2, 200), "all": (2, 8, 800)}


def test_every_stored_value_is_read(old_store):
    written = {file.stem: pl.read_parquet(file) for file in old_store.glob("*/*.parquet")}
    store = Store(old_store)
    frames = store.read(set(store.index()["sid"]))
    assert (len(written), store.notices) == (7, [])
    for table, rows in written.items():
        read = as_texts(getattr(frames, table)).select(rows.columns)
        assert rows.height
        assert read.schema == rows.schema
        assert read.equals(rows)


def test_every_exported_value_is_read():
    frames = Export(FORMAT_1 / "export").read()
    files = list(FORMAT_1.glob("export/*.parquet"))
    assert len(files) == 6
    for file in files:
        written = pl.read_parquet(file).drop("session", "gone", *PRICED * (file.stem == "turns"), strict=False)
        assert as_texts(getattr(frames, file.stem)).select(written.columns).equals(written)


@pytest.mark.skipif(os.name == "nt", reason="the stored paths are not Windows paths")
def test_the_old_store_gives_its_report(old_store, cli):
    for _ in ("relabelled", "as saved again"):
        assert_the_spend_is_there(cli("report", "usage", "/synthetic", "--by", "role", "--format", "json").rows)


def test_the_old_export_gives_its_report(cli):
    assert_the_spend_is_there(cli("report", "usage", FORMAT_1 / "export", "--by", "role", "--format", "json").rows)


def test_a_new_export_has_every_old_column_and_the_manual_names_them_all(cli, tmp_path):
    assert cli("export", tmp_path, FORMAT_1 / "export").status == 0
    shared, *sections = re.split(r"(?m)^### ", MANUAL.read_text(encoding="utf-8").partition("## The export's")[2])
    for section in sections:
        name = f"{section.split()[0]}.parquet"
        new = pl.read_parquet_schema(tmp_path / name)
        is_new = name in ("quotas.parquet", "links.parquet", "outcomes.parquet")
        old = {} if is_new else pl.read_parquet_schema(FORMAT_1 / "export" / name)
        assert old.items() <= new.items()
        assert [column for column in new if f"`{column}`" not in shared + section] == []
    assert len(sections) == len(list(tmp_path.glob("*.parquet")))
