"""The frozen settings, with their defaults."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from harbour_tui.settings.prices import Price, Rates

DEFAULT_WEIGHTS = Rates(input=1, output=5, cache_read=0.1, cache_write=1.25, cache_write_1h=2)
DEFAULT_TIERS = {"opus": 1.0, "fable": 1.0, "sonnet": 0.6, "haiku": 0.2}


@dataclass(frozen=True)
class Settings:
    weights: Rates = DEFAULT_WEIGHTS
    tiers: Mapping[str, float] = field(default_factory=lambda: dict(DEFAULT_TIERS))
    bytes_per_token: float = 2.6
    prices: tuple[Price, ...] = ()
    aliases: Mapping[str, str] = field(default_factory=dict)
    checkouts: Mapping[str, Path] = field(default_factory=dict)

    def tier(self, model: str) -> float | None:
        """The tier whose name is part of the model's; the longest such name wins."""
        names = [name for name in self.tiers if name in model.lower()]
        return self.tiers[max(names, key=len)] if names else None
