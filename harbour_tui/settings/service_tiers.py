"""Tells a turn's service tier where the agent does not name it."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from math import isclose

from harbour_tui.settings.prices import find_price

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def service_tier_costing(model: str, at: int, counts: Sequence[int], cost: float) -> str | None:
    """Returns the tier at whose listed rates the counts, in the order of `Rates`, come to the cost."""
    price = find_price(model, (_EPOCH + timedelta(microseconds=at)).date(), True)
    listed = sum(n * rate for n, rate in zip(counts, price.rates, strict=True)) / 1e6 if price else 0
    return "fast" if isclose(listed, cost, rel_tol=0.01) else None
