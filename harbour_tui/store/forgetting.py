"""What `forget` has to choose from in the store."""

import os

from harbour_tui.frames.tables import Frames, among
from harbour_tui.store import damaged
from harbour_tui.store.store import Store


def all_held(store: Store) -> Frames:
    """Returns every reading in the store, with those in the parts that were set aside."""
    held = store.read(set(store.index()["sid"]))
    for part in damaged.salvaged_parts(store.folder) if not store.problem else ():
        held = Frames.concat([held, part.without(held.sids())])
    return held


def with_other_readings(held: Frames, sids: set[int]) -> set[int]:
    """Adds the other readings of these sessions, since one that has moved has a reading for each place."""
    ids = set(held.sessions.filter(among(sids))["session"])
    # The first release named a log's session after its file, so those are told by their turns.
    stems = {os.path.basename(path).partition(".")[0] for path in held.files.filter(among(sids))["main_path"]}
    namesakes = held.turns.filter(among(held.sids_named(stems - ids)))
    copies = namesakes.filter(among(held.turns.filter(among(sids))["key"], "key"))["sid"]
    return sids.union(held.sids_named(ids), copies)
