"""`subagent-model`: what subagents would cost on their agent's small model."""

import polars as pl

from harbour_tui.agents.registry import AGENTS
from harbour_tui.analysis.levers.estimates import Estimate, figures, gains, listed
from harbour_tui.analysis.levers.findings import Finding, Survey
from harbour_tui.analysis.levers.owners import FEWEST_SESSIONS, Owner
from harbour_tui.analysis.replay.changes import EQUAL_WORK, Target, UseModel
from harbour_tui.frames.tables import among
from harbour_tui.settings.model_names import plain_name
from harbour_tui.text.numbers import counted

_RECENT = 5  # runs; if none of them would be cheaper, the change has been made


def subagent_model(survey: Survey) -> Estimate:
    small = {name: agent.small_model for name, agent in AGENTS.items() if agent.small_model}
    turns = survey.replay.subagent_turns.filter("selected")
    changes = [UseModel(model, subagents=True, target=Target(agent=name)) for name, model in small.items()]

    def evidence() -> str:
        runs, sessions = figures(turns, pl.struct("sid", "thread").n_unique(), pl.col("sid").n_unique())
        return (
            f"{counted(sessions, 'session')} ran {counted(runs, 'subagent')}, on {_models(turns)}. The figure is for "
            f"the same tokens on {listed(sorted({*small.values()}))}, which may need more turns or find less."
        )

    findings = [
        found
        for users in survey.agents
        if users.target.agent in small
        for own in turns.filter(among(users.sessions["sid"])).drop_nulls("subagent_type").partition_by("subagent_type")
        if own["sid"].n_unique() >= FEWEST_SESSIONS
        and (found := _finding(survey, users, own, small[users.target.agent]))
    ]
    return Estimate(
        gains(lambda: survey.replay.savings(changes)),
        evidence,
        "No subagent would be cheaper on a small model.",
        findings,
    )


def _models(turns: pl.DataFrame) -> str:
    counts = turns["model"].value_counts().sort("count", "model", descending=[True, False])
    return listed(list(dict.fromkeys(map(plain_name, counts["model"]))))


def _finding(survey: Survey, users: Owner, turns: pl.DataFrame, model: str) -> Finding | None:
    kind = turns["subagent_type"][0]
    runs = turns.group_by("sid", "thread").agg(pl.col("at").min(), pl.col("model").first()).sort("at", "sid", "thread")
    advice = users.advice("small-subagent", kind)
    if not advice or all(plain_name(used) == model for used in runs["model"].tail(_RECENT)):
        return None
    change = UseModel(model, subagents=True, subagent_type=kind, target=users.target)
    if not survey.matters(savings := survey.replay.savings([change])):
        return None
    people = users.sessions.filter(among(savings["sid"]))["person"].drop_nulls().unique().sort()
    whose = f" of {listed(list(people))}" if people.len() else ""
    evidence = (
        f"It ran {counted(runs.height, 'time')} in {counted(savings.height, 'session')}{whose}, on "
        f"{_models(turns)}. A smaller model may need more tokens or do worse, so try it on a few tasks first."
    )
    title = f"Run the `{kind}` subagent on {model}"
    return Finding("subagent-model", kind, title, evidence, advice, EQUAL_WORK, savings, change)
