"""Claude's aliases, such as `haiku`, each of which means the newest model of its family."""

import re
from collections.abc import Iterable
from datetime import date

from harbour_tui.settings.model_names import plain_name
from harbour_tui.settings.prices import release_dates

ALIASES = ("haiku", "sonnet", "opus")  # smallest first
_SIZES = {**{alias: size for size, alias in enumerate(ALIASES)}, "fable": len(ALIASES), "mythos": len(ALIASES)}


def family_rank(model: str) -> int | None:
    """Returns the place of a model's or an alias's family among `ALIASES`, or one past them for a larger family."""
    return next((size for family, size in _SIZES.items() if family in model.lower()), None)


def resolve_alias(alias: str, day: date, seen: Iterable[str] = ()) -> str:
    """Returns the newest of the family in the price table that was out by that day, as any that was `seen` must be."""
    used = set(map(plain_name, seen))
    dated = {model: out for model, out in release_dates().items() if model.startswith(f"claude-{alias}-")}
    known = [model for model, out in dated.items() if model in used or (out and out <= day)]
    return max(known, key=_version) if known else min(dated, key=_version)


def _version(model: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", model)]
