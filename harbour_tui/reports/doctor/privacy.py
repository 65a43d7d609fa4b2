"""Says what each `exclude` rule matches, and which repos go to the team."""

from collections.abc import Callable, Iterator

import polars as pl

from harbour_tui.engine.export.tables import whole_sessions
from harbour_tui.engine.snapshot import Snapshot
from harbour_tui.privacy.folders import sessions_in
from harbour_tui.privacy.repos import shared_with_team
from harbour_tui.text.numbers import counted

Finding = tuple[bool, str, list[str]]  # whether all is as its owner meant, what to say, and what to list under it


def privacy(snapshot: Snapshot, hide: Callable[[str], str]) -> Iterator[Finding]:
    dataset = snapshot.dataset
    stored = set(snapshot.store.index()["sid"]) if snapshot.store else set()
    excluded: set[int] = set()
    for rule in dataset.settings.store.exclude:
        sids = sessions_in(dataset.frames, rule) & set(dataset.sessions["sid"])
        excluded |= sids
        text = (
            f"The `exclude` rule {hide(rule.path)} matches {counted(len(sids), 'session') if sids else 'no session'}."
        )
        if kept := len(sids & stored):
            text += f" The store has {kept:,} of them from before. To take them out, give that folder to `forget`."
        yield bool(sids) and not kept, text, []
    if dataset.settings.team.folder:
        ours = whole_sessions(dataset, dataset.sessions.filter(pl.col("source").is_null())).without(excluded)
        shared, unnamed = shared_with_team(ours, dataset.settings.team.repos)
        text = f"`repos` under [team] shares {len(shared):,} of {counted(ours.sessions.height, 'session')}."
        listed = [f"{repo}: {counted(sessions, 'session')}" for repo, sessions in unnamed.items()]
        yield bool(shared), f"{text} It does not name these:" if listed else text, listed
