from math import log
from random import Random

from pytest import approx

from harbour_tui.analysis.trials.effect import cautious_variance, detectable_pct, effect, log_spends, units_needed
from harbour_tui.host.trial import arm_of, digest


def verdicts(saving_pct, trials):
    """Each trial is sized from 60 synthetic pieces of its own, whose costs are skewed as real ones are."""
    chance = Random(4)
    for _ in range(trials):
        past = log_spends(chance.lognormvariate(1, 0.5) for _ in range(60))
        arms = [], []
        for _ in range(units_needed(cautious_variance(past), 20)):
            in_b = chance.random() < 0.5
            arms[in_b].append(log(chance.lognormvariate(1, 0.5) * (1 - in_b * saving_pct / 100)))
        yield effect(*arms).verdict


def test_no_difference_is_seldom_called_one():
    assert sum(verdict != "unclear" for verdict in verdicts(0, 1000)) <= 60


def test_the_saving_planned_for_is_found_four_times_in_five():
    assert sum(verdict == "lower" for verdict in verdicts(20, 500)) >= 400


def test_the_interval_is_welchs_on_logarithms():
    # By hand: the means differ by 1, with a standard error of 1, and t at 8 degrees of freedom is 2.306.
    found = effect([1, 2, 3, 4, 5], [2, 3, 4, 5, 6])
    assert [log(1 + pct / 100) for pct in found[:3]] == approx([1, -1.306, 3.306], abs=0.001)
    assert effect([1, 2, 3, 4], [9, 9, 9, 9, 9])[1:] == (None, None, "unclear")


def test_a_size_detects_the_saving_that_it_was_planned_for():
    assert units_needed(1, 20) == 2 * 316 + 4
    assert detectable_pct(1, 636) == approx(20, abs=0.1)


def test_the_arms_never_change_and_are_even():
    assert digest("pointers", "LIN-3200") == digest("pointers", "lin-3200") == "a89e1433113b6e75"
    arms = [[arm_of(digest(name, f"LIN-{number}")) for number in range(2000)] for name in ("one", "two")]
    assert arms[0].count("b") == approx(1000, abs=70)
    assert sum(first == second for first, second in zip(*arms, strict=True)) == approx(1000, abs=70)
