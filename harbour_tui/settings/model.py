"""The frozen settings, with their defaults."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from harbour_tui.settings.folders import FolderRule
from harbour_tui.settings.model_names import plain_name
from harbour_tui.settings.prices import Price, Rates, bundled_prices_of, prices_of, split_service_tier
from harbour_tui.settings.query import Measure

DEFAULT_WEIGHTS = Rates(input=1, output=5, cache_read=0.1, cache_write=1.25, cache_write_1h=2)
DEFAULT_TIERS = {"opus": 1.0, "fable": 1.0, "mythos": 1.0, "sonnet": 0.6, "haiku": 0.2}
_TOP_TIER_INPUT_PRICE = 5  # the tiers above are the input prices of Claude 4.5 over Opus's

# The most urgent come first.
ALERT_KINDS = (
    "gave-up",
    "budget",
    "failing",
    "collision",
    "duplicate",
    "shared-error",
    "cache",
    "rereading",
    "orienting",
    "large-result",
)


@dataclass(frozen=True)
class AlertLimits:
    """Holds the settings under `[alerts]`, which docs/settings.md explains."""

    off: tuple[str, ...] = ()
    bell: bool = True
    desktop: bool = True
    command: tuple[str, ...] = ()
    long_job_minutes: float = 2
    least_history: int = 10
    recent_calls: int = 10
    orienting_percentile: float = 90
    orienting_calls: int = 15
    failures: int = 3
    rereads: int = 3
    result_tokens: int = 10_000
    result_percentile: float = 99
    idle_window: int = 100_000
    cache_warning_minutes: float = 10


@dataclass(frozen=True)
class Budgets:
    measure: Measure = "cost"
    session: float | None = None
    ticket: float | None = None
    day: float | None = None


@dataclass(frozen=True)
class LeverLimits:
    own_base: int = 33_000  # roughly Claude Code's own prompt and tools, which no setting trims
    long_window: int = 100_000
    pointer_budget: int = 300  # tokens


@dataclass(frozen=True)
class StoreLimits:
    exclude: tuple[FolderRule, ...] = ()  # folders whose sessions are shown, but never stored or exported
    unreadable: str | None = None  # why the user's own settings, which may exclude more, cannot be used


@dataclass(frozen=True)
class Team:
    folder: Path | None = None  # that the hook exports to
    name: str | None = None  # in place of user@host
    text: bool = False
    repos: tuple[str, ...] = ()  # whose sessions are shared


@dataclass(frozen=True)
class Hook:
    pointers: bool = False


@dataclass(frozen=True)
class OwnFleet:
    """Holds one of the user's fleets as written. `fleets.schema` checks and builds it."""

    values: Mapping[str, Any]
    file: str


_BYTES_PER_TOKEN, _OPENAI_BYTES_PER_TOKEN = 2.6, 3.8  # as measured on published sessions


@dataclass(frozen=True)
class Settings:
    weights: Rates = DEFAULT_WEIGHTS
    tiers: Mapping[str, float] = field(default_factory=lambda: dict(DEFAULT_TIERS))
    bytes_per_token: float | None = None  # None leaves it to the model
    prices: tuple[Price, ...] = ()
    aliases: Mapping[str, str] = field(default_factory=dict)
    people: Mapping[str, str] = field(default_factory=dict)  # by user name, in lower case
    ticket_keys: tuple[str, ...] = ()  # in upper case
    checkouts: Mapping[str, Path] = field(default_factory=dict)
    fleets: tuple[OwnFleet, ...] = ()
    alerts: AlertLimits = AlertLimits()
    budgets: Budgets = Budgets()
    levers: LeverLimits = LeverLimits()
    store: StoreLimits = StoreLimits()
    team: Team = Team()
    hook: Hook = Hook()

    def bytes_per_token_of(self, model: str = "") -> float:
        is_openai = plain_name(model).startswith(("gpt-", "codex-"))
        return self.bytes_per_token or (_OPENAI_BYTES_PER_TOKEN if is_openai else _BYTES_PER_TOKEN)

    def tier(self, model: str) -> float | None:
        """Returns the tier named in the model's name, or in that of the model it is priced like. Other makers' models
        have no such families, so theirs follows from their first list price."""
        like = next((price.model for price in prices_of(model, self.prices)), model)
        for name in (model, like):
            if named := [tier for tier in self.tiers if tier in name.lower() or tier in plain_name(name)]:
                return self.tiers[max(named, key=len)]
        listed = bundled_prices_of(split_service_tier(like)[0])
        return min(1.0, listed[0].rates.input / _TOP_TIER_INPUT_PRICE) if listed else None
