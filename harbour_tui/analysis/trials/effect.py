"""The difference between two arms, and how many units it takes to see one. Both work on logarithms of spend."""

from collections.abc import Iterable, Sequence
from math import ceil, exp, expm1, log, sqrt
from statistics import variance
from typing import NamedTuple

from harbour_tui.analysis.stats.intervals import Z_95, Z_POWER, Ratio, difference_bounds, ratio, verdict
from harbour_tui.host.trial import FEWEST_UNITS

_EXTRA_UNITS = 4  # more units, which make up for Student's t and for arms of unequal size


class TrialEffect(NamedTuple):
    """Says how much more the typical unit of b takes than that of a, in percent, with its 95% interval."""

    change_pct: float | None
    low_pct: float | None
    high_pct: float | None
    verdict: str


def log_spends(spends: Iterable[float]) -> list[float]:
    return [log(spend) for spend in spends if spend > 0]


def effect(a: Sequence[float], b: Sequence[float]) -> TrialEffect:
    """Compares the logarithms of two arms' spend."""
    control, treated = _mean(a), _mean(b)
    change = None if control.value is None or treated.value is None else 100 * expm1(treated.value - control.value)
    if not (bounds := difference_bounds(control, treated)[0]):
        return TrialEffect(change, None, None, "unclear")
    return TrialEffect(change, 100 * expm1(bounds[0]), 100 * expm1(bounds[1]), verdict(bounds))


def _mean(values: Sequence[float]) -> Ratio:
    return ratio(((number, "", value, 1) for number, value in enumerate(values)), {"": 1})


def cautious_variance(past: Sequence[float]) -> float:
    """Returns an upper 80% bound on the variance of some logarithms, since a short history can look calm by luck."""
    return variance(past) * exp(Z_POWER * sqrt(2 / (len(past) - 1)))


def units_needed(spread: float, saving_pct: float) -> int:
    """Returns how many units, in both arms together, show that saving four times in five at that variance."""
    each_arm = 2 * spread * ((Z_95 + Z_POWER) / log(1 - saving_pct / 100)) ** 2
    return max(2 * FEWEST_UNITS, 2 * ceil(each_arm) + _EXTRA_UNITS)  # an arm of under five gives no interval


def detectable_pct(spread: float, units: float) -> float:
    """Returns the saving that so many units show four times in five."""
    return -100 * expm1(-(Z_95 + Z_POWER) * sqrt(4 * spread / (units - _EXTRA_UNITS)))
