import random

import pytest

from harbour_tui.analysis.changes.level_steps import sizes_around, steps_in_names, steps_in_sizes

NOISE = {
    "steady": lambda dice, _: dice.gauss(30_000, 1_500),
    "wide": lambda dice, _: dice.lognormvariate(10.3, 0.3),
    "two machines": lambda dice, _: dice.choice([28_000, 44_000]),
    "some resumed": lambda dice, _: dice.uniform(60_000, 140_000) if dice.random() < 0.2 else 40_000,
    "drift": lambda dice, share: 30_000 + 9_000 * share + dice.gauss(0, 300),
}


@pytest.mark.parametrize("kind", NOISE)
def test_nothing_is_found_in_sizes_where_nothing_happened(kind):
    for seed in range(40):
        dice, count = random.Random(seed), (30, 60, 120, 250)[seed % 4]
        assert not list(steps_in_sizes([NOISE[kind](dice, at / count) for at in range(count)])), seed


def test_a_random_mix_of_names_is_taken_for_a_change_less_than_once_in_a_hundred():
    mixes = [random.Random(seed).choices("ab", (1, 1 + seed % 3), k=20 + seed % 100) for seed in range(600)]
    assert sum(bool(list(steps_in_names(mix))) for mix in mixes) < 6


def test_a_step_is_found_through_noise():
    for seed in range(20):
        dice = random.Random(seed)
        sizes = [dice.gauss(level, 1_000) for level in [44_000] * 20 + [28_000] * 12]
        (step,) = steps_in_sizes(sizes)
        assert step.new[0] == 20 and sizes_around(step, sizes) == pytest.approx((44_000, 28_000), abs=1_500)


def test_going_back_and_forth_is_one_step_dated_from_when_it_held():
    levels = "H" * 70 + "LLLLL" + "H" * 10 + "LLLHHLHHLHLH" + "LLLHLLLLLL"
    (step,) = steps_in_sizes([{"H": 44_000, "L": 28_000}[level] for level in levels])
    assert step.new[0] == len(levels) - 10


@pytest.mark.parametrize(
    ("names", "cuts"),
    [
        ("aaaaabbbbb", [5]),
        ("aaaaaaaaabbbb", []),
        ("a" * 20 + "b" * 6 + "a" * 20, []),
        ("a" * 9 + "b" * 9 + "c" * 9, [9, 18]),
    ],
)
def test_a_step_takes_five_sessions_a_side_and_must_last(names, cuts):
    assert [step.new[0] for step in steps_in_names(names)] == cuts
