"""How often `compare` is wrong: halve one fleet at random, again and again, with and without a planted saving.

python tests/tools/make_fleet.py fleet
python -m tests.tools.halving fleet/projects [--rounds 2000] [--seed 1]
"""

import argparse
import random
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

import polars as pl

from harbour_tui.analysis.compare.differences import estimated_figures
from harbour_tui.analysis.compare.sides import Side, measured_sessions
from harbour_tui.engine.inputs import Inputs
from harbour_tui.engine.loader import load
from harbour_tui.settings.model import Settings
from harbour_tui.settings.query import Query

SAVING = 0.3


class Rates(NamedTuple):
    """Shares of the rounds."""

    false_alarm: float  # the halves are alike, and a difference is found
    found: float  # with the saving planted, b is found lower
    covered: float  # with the saving planted, the interval of the change holds it


def largest_repo(folder):
    query = Query(datetime.now(UTC), ZoneInfo("UTC"))
    dataset = load(Inputs((folder,)), Settings(), git=False).dataset
    sessions = measured_sessions(Side.of("all", dataset, query), query)
    return sessions.filter(pl.col("repo") == pl.col("repo").mode().min())


def halving_rates(sessions, drawn, rounds, seed=1):
    """`drawn` is the column whose values go to one half or the other: `cluster` (a ticket) or `session`."""
    rng, names, mixed = random.Random(seed), sorted(set(sessions[drawn])), sessions["role"].n_unique() > 1
    false_alarms = found = covered = 0
    for _ in range(rounds):
        in_b = pl.col(drawn).is_in(rng.sample(names, len(names) // 2))
        a, b = sessions.filter(~in_b), sessions.filter(in_b)
        false_alarms += next(estimated_figures(a, b, mixed))["verdict"] in ("lower", "higher")
        planted = next(estimated_figures(a, b.with_columns(pl.col("spend") * (1 - SAVING)), mixed))
        found += planted["verdict"] == "lower"
        covered += "low_pct" in planted and planted["low_pct"] <= -100 * SAVING <= planted["high_pct"]
    return Rates(false_alarms / rounds, found / rounds, covered / rounds)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rounds", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    repo = largest_repo(given.folder)
    commonest = repo.filter(pl.col("role") == pl.col("role").mode().min())
    print(
        "| Roles | Sessions | Halved by | False alarms | Saving found | Interval covers it |\n|---|--:|---|--:|--:|--:|"
    )
    for roles, sessions in (("all", repo), (commonest["role"][0], commonest)):
        for name, drawn in (("ticket", "cluster"), ("session", "session")):
            rates = " | ".join(f"{rate:.1%}" for rate in halving_rates(sessions, drawn, given.rounds, given.seed))
            print(f"| {roles} | {sessions.height} | {name} | {rates} |", flush=True)


if __name__ == "__main__":
    main()
