"""Keeps where and when transcripts are read out of what is drawn from them."""

import os
import re
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import polars as pl

from harbour_tui.engine.inputs import UNDATED, Inputs
from harbour_tui.engine.loader import load
from harbour_tui.engine.snapshot import Snapshot
from harbour_tui.facts.paths import printable_path
from harbour_tui.settings.model import Settings

_ROOT_NAME = "transcripts"


def last_line_at(inputs: Inputs, settings: Settings) -> datetime:
    frames = load(inputs, settings, git=False).dataset.frames
    moments = pl.concat([frames.sessions["last_at"], frames.turns["at"], frames.quotas["at"]])
    return moments.to_frame().max().item() or UNDATED


def without_locations(snapshot: Snapshot) -> Snapshot:
    """Returns a snapshot that shows the same wherever its transcripts and checkouts lie. It must be a whole one."""
    inputs, dataset = snapshot.inputs, snapshot.dataset
    roots = (Path(os.path.realpath(root)) for root in inputs.roots)
    names = {printable_path(str(root.parent if root.is_file() else root)): _ROOT_NAME for root in roots}
    names |= {
        printable_path(str(path)): name for name, path in {**dataset.settings.checkouts, **inputs.checkouts}.items()
    }
    places = re.compile("|".join(map(re.escape, sorted(names, key=len, reverse=True))))

    def reword(text: str) -> str:
        return places.sub(lambda place: names[place[0]], text)

    # A `sid` is a hash of the whole path. It settles ties, and so does the order in which sessions were read.
    keys = {sid: (reword(path), "") for sid, path in dataset.frames.files.select("sid", "main_path").rows()}
    for sid, path, session in dataset.frames.sessions.select("sid", "path", "session").rows():
        keys[sid] = reword(path or ""), session
    ranks = {sid: rank for rank, sid in enumerate(sorted(keys, key=keys.__getitem__), 1)}
    renumbered = pl.col("sid").replace(ranks)
    frames = dataset.frames.map(lambda frame: frame.with_columns(renumbered).sort("sid", maintain_order=True))
    inputs = replace(inputs, roots=(Path(_ROOT_NAME),))
    return replace(snapshot, dataset=replace(dataset, frames=frames), inputs=inputs, reword=reword)
