"""The plugins, skills and connectors that sessions were offered, and that none of them called."""

from collections import Counter

import polars as pl

from harbour_tui.agents.registry import AGENTS
from harbour_tui.analysis.core.recent import recent_or_in_range
from harbour_tui.analysis.core.selection import Selection


def never_called(selection: Selection) -> dict[str, list[str]]:
    """Names by kind, those that took the most room first. Recent calls count too, whatever the filters."""
    dataset = selection.dataset
    listings = dataset.rows_of(dataset.blocks, selection.sessions).drop_nulls("offers").select("sid", "offers")
    offers = (
        listings.explode("offers").unnest("offers").join(dataset.sessions.lazy().select("sid", "agent_name"), on="sid")
    )
    offered = offers.group_by("agent_name", "kind", "name").agg(pl.col("size").sum()).collect()
    if offered.is_empty():
        return {}
    lately = recent_or_in_range(dataset, selection.query)
    calls = dataset.rows_of(dataset.calls, lately).select("connector", "tool_kind", "summary").collect()
    tools = calls["connector"].drop_nulls().unique()
    prompts = dataset.rows_of(dataset.blocks, lately).select("text").collect()["text"]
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
