"""What a session starts with before anyone has asked for anything, and what has come into that."""

from collections import Counter

import polars as pl

from harbour_tui.agents.registry import AGENTS
from harbour_tui.analysis.context.carried import base_windows
from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.recent import recent_or_in_range
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.frames.tables import among
from harbour_tui.text.numbers import short

_IS_ADDED = (pl.col("enters") == 1) & (
    pl.col("block").is_in(["memory", "reminders"]) | pl.col("item").str.starts_with("hook ")
)
_AGENTS_OWN = ("system prompt", "tool ")
_LEAST_NAMED = 300  # tokens


def startups(dataset: Dataset, sessions: pl.DataFrame) -> pl.LazyFrame:
    """Returns each `sid`'s `base`, and its `startup`, which adds the lists, memory and hooks' output that came too."""
    added = dataset.rows_of(dataset.blocks, sessions).filter(_IS_ADDED, pl.col("block") != "base")
    added = added.group_by("sid").agg(added=(pl.col("size") / dataset.bytes_per_token).sum())
    bases = base_windows(dataset, sessions).join(added, on="sid", how="left")
    return bases.select("sid", "base", startup=pl.col("base") + pl.col("added").fill_null(0))


def startup_growth(dataset: Dataset, earlier: int, later: int, same_version: bool) -> tuple[list[str], float | None]:
    """Names what grew between two sids, largest first, and returns the tokens of that which are the agent's own.

    Those are None unless both transcripts list them. A kind of part that another version did not record is left out.
    """
    rows = dataset.blocks.lazy().filter(among([earlier, later]), _IS_ADDED | (pl.col("block") == "base"))
    parts = rows.select("sid", "block", "item", "offers", "size", per_token=dataset.bytes_per_token).collect()
    recorded = {block for sid, block in parts.select("sid", "block").rows() if sid == earlier}
    grown: dict[str, float] = {}
    for sid, block, item, offers, size, per_token in parts.rows():
        if block in recorded or (same_version and block != "base"):
            each = [(f"{offer['kind']} {offer['name']}", offer["size"]) for offer in offers or ()] or [(item, size)]
            for name, its_size in each:
                grown[name] = grown.get(name, 0) + its_size / per_token * (1 if sid == later else -1)
    own = sum(tokens for name, tokens in grown.items() if name.startswith(_AGENTS_OWN))
    ranked = sorted((name for name in grown if grown[name] > 0), key=lambda name: (-grown[name], name))
    named = [f"{name} ({short(grown[name])})" for name in ranked if grown[name] >= _LEAST_NAMED]
    return named or ranked, max(own, 0) if "base" in recorded else None


def never_called(selection: Selection) -> dict[str, list[str]]:
    """Returns the names that were offered and never called, by kind and largest first. Any recent call counts."""
    dataset = selection.dataset
    listings = dataset.rows_of(dataset.blocks, selection.sessions).drop_nulls("offers").select("sid", "offers")
    offers = (
        listings.explode("offers").unnest("offers").join(dataset.sessions.lazy().select("sid", "agent_name"), on="sid")
    )
    offered = offers.group_by("agent_name", "kind", "name").agg(pl.col("size").sum()).collect()
    if offered.is_empty():
        return {}
    recent = recent_or_in_range(dataset, selection.query)
    calls = dataset.rows_of(dataset.calls, recent).select("connector", "tool_kind", "summary").collect()
    tools = calls["connector"].drop_nulls().unique()
    prompts = dataset.rows_of(dataset.blocks, recent).select("text").collect()["text"]
    slash_commands = prompts.str.extract(r"^/(\S+)").drop_nulls()
    skills = pl.concat([calls.filter(tool_kind="skill")["summary"], slash_commands]).unique()
    called = {*(("connector", name) for name in tools), *(("skill", name.lstrip("/")) for name in skills)}
    plugins_in_use = {agent.plugin_of(*each) for agent in AGENTS.values() for each in called}
    unused: Counter[tuple[str, str]] = Counter()
    for agent, kind, name, size in offered.rows():
        plugin = AGENTS[agent].plugin_of(kind, name) if agent in AGENTS else None
        # A plugin's skill can be called without the plugin's name.
        if called.isdisjoint({(kind, name), (kind, name.rpartition(":")[2])}):
            unused[("plugin", plugin) if plugin and plugin not in plugins_in_use else (kind, name)] += size
    ranked = sorted(unused, key=lambda each: (-unused[each], each))
    by_kind = {kind: [name for its, name in ranked if its == kind] for kind in ("plugin", "skill", "connector")}
    return {kind: names for kind, names in by_kind.items() if names}
