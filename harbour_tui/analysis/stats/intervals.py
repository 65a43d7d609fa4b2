"""95% intervals for a difference of two ratios: a jackknife for each side's variance, then Welch's t."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from math import ceil, sqrt
from statistics import NormalDist, fmean, variance
from typing import NamedTuple

FEWEST_OBSERVATIONS = 5  # independent observations a side, below which no interval is given
WORTH_SEEING = 0.2  # the change that `observations_needed` plans for
Z_95, Z_POWER = NormalDist().inv_cdf(0.975), NormalDist().inv_cdf(0.8)  # for a 95% interval, and 80% power

Bounds = tuple[float, float]
# What was drawn together (a ticket), the stratum, and what it adds above and below the ratio's line.
Observation = tuple[Hashable, str, float, float]


class Ratio(NamedTuple):
    value: float | None
    variance: float  # which means nothing with fewer than two observations
    seen: int  # independent observations


def ratio(observations: Iterable[Observation], weights: Mapping[str, float], counts_all: bool = False) -> Ratio:
    """Returns the weighted sum of each stratum's pooled ratio. Other strata are left out.

    So is what adds nothing below the line, unless it `counts_all`. Even then, that is not counted as seen.
    """
    cells: dict[tuple[Hashable, str], list[float]] = defaultdict(lambda: [0, 0])
    totals: dict[str, list[float]] = {stratum: [0, 0] for stratum in weights}
    for cluster, stratum, numerator, denominator in observations:
        if (denominator > 0 or counts_all) and stratum in totals:
            for sums in (cells[cluster, stratum], totals[stratum]):
                sums[0] += numerator
                sums[1] += denominator
    if not totals or not all(denominator for _, denominator in totals.values()):
        return Ratio(None, 0, 0)
    value = sum(weights[stratum] * numerator / denominator for stratum, (numerator, denominator) in totals.items())
    # How far the value moves when each cluster is left out.
    moves: dict[Hashable, float] = defaultdict(float)
    for (cluster, stratum), (numerator, denominator) in cells.items():
        all_numerators, all_denominators = totals[stratum]
        rest = all_denominators - denominator
        without = (all_numerators - numerator) / rest - all_numerators / all_denominators if rest > 0 else 0
        moves[cluster] += weights[stratum] * without
    count, mean = len(moves), fmean(moves.values())
    spread = sum((move - mean) ** 2 for move in moves.values()) * (count - 1) / count
    seen = len({cluster for (cluster, _), (_, denominator) in cells.items() if denominator > 0})
    return Ratio(value, spread, seen)


def t_quantile(freedom: float) -> float:
    """Returns Student's t at 97.5% by the Cornish-Fisher series, within 0.1% from four degrees of freedom up."""
    z = Z_95
    terms = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return sum(term / freedom**power for power, term in enumerate(terms))


def difference_bounds(a: Ratio, b: Ratio) -> tuple[Bounds | None, Bounds | None]:
    """Returns the bounds of b - a, and of b / a - 1 (Fieller's, which has none while a could be 0)."""
    if a.value is None or b.value is None or min(a.seen, b.seen) < FEWEST_OBSERVATIONS:
        return None, None
    both, unsure = a.variance + b.variance, a.variance**2 / (a.seen - 1) + b.variance**2 / (b.seen - 1)
    t = t_quantile(both**2 / unsure) if unsure else Z_95
    # Without the floor, rounding alone would tell two equal constants apart.
    difference, margin = b.value - a.value, max(t * sqrt(both), 1e-9 * abs(a.value))
    absolute = difference - margin, difference + margin
    firmness = a.value**2 - t**2 * a.variance
    if firmness <= 0:
        return absolute, None
    root = t * sqrt(b.value**2 * a.variance + b.variance * firmness)
    return absolute, ((a.value * b.value - root) / firmness - 1, (a.value * b.value + root) / firmness - 1)


def paired_bounds(differences: Sequence[float]) -> Bounds | None:
    """Returns the bounds of the mean of the differences."""
    count = len(differences)
    if count < FEWEST_OBSERVATIONS:
        return None
    mean, margin = fmean(differences), t_quantile(count - 1) * sqrt(variance(differences) / count)
    return mean - margin, mean + margin


def observations_needed(a: Ratio, b: Ratio) -> int:
    """Returns roughly how many each side needs to show a change of `WORTH_SEEING` four times in five."""
    spreads = [side.variance * side.seen for side in (a, b) if side.seen > 1]
    if not spreads or not (size := a.value or b.value):
        return FEWEST_OBSERVATIONS
    return max(FEWEST_OBSERVATIONS, ceil(2 * fmean(spreads) * ((Z_95 + Z_POWER) / (WORTH_SEEING * size)) ** 2))


def verdict(bounds: Bounds | None) -> str:
    if bounds is None:
        return "too few"
    return "lower" if bounds[1] < 0 else "higher" if bounds[0] > 0 else "unclear"
