"""Loads folders as the commands do, and puts frames in a form that can be compared."""

import os
import shutil
from contextlib import contextmanager
from functools import partial

import polars as pl
import pytest

from harbour_tui.engine.inputs import Inputs
from harbour_tui.engine.loader import load
from harbour_tui.settings.file import load_settings
from tests.transcript import Transcript


def loaded(*roots, store=None):
    return load(Inputs(roots, store=store), load_settings(None), git=False)


def contents(snapshot):
    """Each session's rows in their order. The sessions themselves stand in no particular one."""
    return {
        table: frame.sort("sid", maintain_order=True).to_dicts() for table, frame in snapshot.dataset.frames.tables()
    }


def spent(snapshot):
    """Input tokens, which `session` makes a set of bits: a turn that is lost or counted twice shows in the sum."""
    return snapshot.dataset.turns["input"].sum()


def session(folder, number, *inputs):
    """A saved session with a turn of each size."""
    transcript = Transcript(folder, number).say("Fix the tide table.")
    for tokens in inputs:
        transcript.read_file("tides.py", input=tokens)
    return transcript.save()


def keep_lines(transcript, wanted):
    lines = transcript.path.read_bytes().splitlines(keepends=True)
    transcript.path.write_bytes(b"".join(lines[wanted]))


@contextmanager
def every_step(folder, scratch):
    """Copies the folder just before each change to the disk. A copy is what a kill at that moment would leave.

    No two copies are the same.
    """
    copies, seen = [], []

    def copying_first(change, *args, **options):
        state = {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}
        if state not in seen:
            seen.append(state)
            copies.append(shutil.copytree(folder, scratch / f"step-{len(copies)}"))
        return change(*args, **options)

    with pytest.MonkeyPatch.context() as patch:
        for name in ("fsync", "rename", "replace", "rmdir"):
            patch.setattr(os, name, partial(copying_first, getattr(os, name)))
        yield copies


def texts_in(folder):
    """All that the files below hold, with Parquet unpacked."""
    files = (file for file in folder.rglob("*") if file.is_file() and file.stat().st_size)
    return "\n".join(
        pl.read_parquet(file).write_ndjson() if file.suffix == ".parquet" else file.read_text() for file in files
    )
