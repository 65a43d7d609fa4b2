"""Who can change the settings of which sessions."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl

from harbour_tui.agents.agent import Advice, SettingKind, SetUp
from harbour_tui.agents.registry import AGENTS
from harbour_tui.analysis.core.dataset import Dataset
from harbour_tui.analysis.core.groups import value_of
from harbour_tui.analysis.replay.changes import Target

EVERYONE = "everyone"
FEWEST_SESSIONS = 5  # that a finding may rest on
_PERSONAL_ROLE = "interactive"


@dataclass(frozen=True, eq=False)
class Owner:
    """An owner can change some sessions' settings. It is the person who drove them, or else their role."""

    name: str
    target: Target
    sessions: pl.DataFrame  # oldest first
    dataset: Dataset | None = None  # which knows the set-up

    @cached_property
    def set_up(self) -> SetUp:
        """Returns the checkouts that its sessions start in, and this machine's settings if it is the local user."""
        if not self.dataset:
            return SetUp()
        history = self.dataset.history
        own = history.set_ups.get(self.target.agent or "", SetUp())
        if own.folder and not _local_users(self.dataset, own).issuperset(self.sessions["person"]):
            own = SetUp()
        latest_first = dict.fromkeys(reversed(self.sessions["start_repo"].to_list()))
        repos = [repo for repo in latest_first if history.instructions.get(repo)]
        files = {
            f"{repo}/{path}" if len(repos) > 1 else path: text
            for repo in repos
            for path, text in history.instructions[repo].items()
        }
        return own._replace(
            files={**files, **own.files}, has_checkout=not history.instructions.keys().isdisjoint(latest_first)
        )

    def has_already(self, setting: SettingKind, value: str = "") -> bool:
        agent = AGENTS.get(self.target.agent or "")
        return bool(agent and agent.has_already(setting, value, self.sessions["version"][-1], self.set_up))

    def advice(self, setting: SettingKind, value: str = "") -> Advice | None:
        """Returns the advice for the version of its latest session."""
        agent = AGENTS.get(self.target.agent or "")
        return agent.advice(setting, value, self.sessions["version"][-1], self.set_up) if agent else None


def _local_users(dataset: Dataset, set_up: SetUp) -> set[str | None]:
    """Returns who ran the sessions in the agent's own folder, or else the only person whose transcripts are here."""

    def people() -> set[str | None]:
        here = dataset.sessions.select("source", "path", "person").rows()
        paths = [(path, person) for source, path, person in here if source is None]
        everyone = {person for _, person in paths}
        at_home = {person for path, person in paths if path and path.startswith(set_up.roots)}
        return at_home or (everyone if len(everyone - {None}) <= 1 else set())

    return dataset.once(f"user of {set_up.folder}", people)


def with_owners(sessions: pl.DataFrame, *columns: str) -> pl.DataFrame:
    """Returns the sessions oldest first, with only what tells their owners apart and these other columns."""
    is_personal = pl.col("role") == _PERSONAL_ROLE
    return sessions.select(
        *("sid", "started", "version", "person", "role", "agent_name", "start_repo", *columns),
        owner=pl.coalesce(pl.when(is_personal).then("person"), "role"),
        owner_person=pl.when(is_personal).then(value_of("person")),
    ).sort("started", "sid")


def owners_of(sessions: pl.DataFrame, by_repo: bool = False) -> list[Owner]:
    """Returns those who have enough sessions, once for each agent that they use. The rows are `with_owners`."""
    columns = {"person": "owner_person", "role": "role", "agent": "agent_name"}
    if by_repo:
        return _split(sessions.drop_nulls("start_repo"), columns | {"repo": "start_repo"}, personal=True)
    return _split(sessions, columns, personal=True)


def users_of_agents(sessions: pl.DataFrame) -> list[Owner]:
    """Returns everyone who uses an agent as one owner, for each agent."""
    return _split(sessions, {"agent": "agent_name"}, personal=False)


def by_owner(owners: Sequence[Owner], rows: pl.DataFrame) -> dict[Owner, pl.DataFrame]:
    """Shares out rows that have a `sid`, in their order. It takes no more queries for many owners than for one."""
    places = [(sid, place) for place, owner in enumerate(owners) for sid in owner.sessions["sid"].to_list()]
    placed = pl.DataFrame(places, {"sid": pl.Int64, "place": pl.Int64}, orient="row")
    parts = rows.join(placed, on="sid", maintain_order="left").partition_by("place", as_dict=True, include_key=False)
    none = rows.clear()
    return {owner: parts.get((place,), none) for place, owner in enumerate(owners)}


def _split(sessions: pl.DataFrame, columns: Mapping[str, str], personal: bool) -> list[Owner]:
    owners = [
        Owner(own["owner"][0] if personal else EVERYONE, Target(**dict(zip(columns, values, strict=True))), own)
        for values, own in sessions.partition_by(*columns.values(), as_dict=True).items()
        if own.height >= FEWEST_SESSIONS
    ]
    return _with_distinct_names(
        _with_distinct_names(_with_distinct_names(owners, "repo", "in"), "agent", "on"), "role", "as"
    )


def _with_distinct_names(owners: list[Owner], field: str, word: str) -> list[Owner]:
    values = Counter(name for name, _ in {(owner.name, getattr(owner.target, field)) for owner in owners})
    return [
        replace(owner, name=f"{owner.name} {word} {getattr(owner.target, field)}") if values[owner.name] > 1 else owner
        for owner in owners
    ]
