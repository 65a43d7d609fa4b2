"""`subagent-model`: what subagents would cost on a smaller model. Only those that read and search get a figure."""

import re
from dataclasses import replace
from functools import partial

import polars as pl

from harbour_tui.agents.registry import AGENTS
from harbour_tui.analysis.core.measures import IS_MAIN
from harbour_tui.analysis.levers.estimates import LeverEstimate, aggregates, bounds_from_savings
from harbour_tui.analysis.levers.findings import Finding, Survey, combined_advice
from harbour_tui.analysis.levers.owners import FEWEST_SESSIONS, Owner
from harbour_tui.analysis.replay.changes import AT_MOST, EQUAL_WORK, Target, UseModel
from harbour_tui.frames.tables import among
from harbour_tui.settings.model_aliases import ALIASES, family_rank, resolve_alias
from harbour_tui.settings.model_names import plain_name
from harbour_tui.text.numbers import counted, name_list

_RECENT = 5  # runs, which show the model that it is on now
_READING = ("read", "search", "history", "web", "compute", "ticket-read", "other")
_WRITING = ("edit", "git-write", "gh-write", "ticket-write", "dispatch")
_MOST_ELSE = 0.05  # of a reader's calls, such as a command that is taken for a check
_MOST_JUDGING = 0.2  # of a reader's launches
_NEEDS_JUDGEMENT = re.compile(
    r"(?<![a-z])(?:plan|architect|design|audit|critic|verif|valid|judg|secur|debug|diagnos|implement|writ|author|fix"
    r"|refactor|simplif|dev(?:el|\b)|engineer\b|coder|build(?:er)?\b|tester|check|qa\b|advis|assess|evaluat)|review",
    re.IGNORECASE,
)
_SEARCHES = re.compile(r"explor|search|find|locat|look|scout|guide", re.IGNORECASE)
_CAUTION = "A smaller model may need more tokens or do worse."


def subagent_model(survey: Survey) -> LeverEstimate:
    turns = survey.replay.subagent_turns.filter("selected")
    agents = [name for name, agent in AGENTS.items() if agent.takes_aliases]
    smallest = partial(_model_of_alias, ALIASES[0], survey)

    def evidence() -> str:
        runs, sessions = aggregates(turns, pl.struct("sid", "thread").n_unique(), pl.col("sid").n_unique())
        return (
            f"{counted(sessions, 'session')} ran {counted(runs, 'subagent')}, on {_models(turns)}. The bound is for "
            f"the same tokens on {smallest()}, which may need more turns or find less."
        )

    kinds = [
        (users, own)
        for users in survey.agents
        if users.target.agent in agents
        for own in turns.filter(among(users.sessions["sid"])).drop_nulls("subagent_type").partition_by("subagent_type")
        if own["sid"].n_unique() >= FEWEST_SESSIONS
    ]
    readers = _readers(survey) if kinds else set()
    moves = [found for users, own in kinds if (found := _finding(survey, users, own, readers))]
    moves.sort(key=lambda found: (-round(survey.gain(found.savings), 6), found.key))
    ideas = ([found for found in moves if found.basis == basis] for basis in (EQUAL_WORK, AT_MOST))
    return LeverEstimate(
        bounds_from_savings(
            lambda: survey.replay.savings(
                [UseModel(smallest(), subagents=True, target=Target(agent=name)) for name in agents]
            )
        ),
        evidence,
        "No subagent would be cheaper on a small model.",
        [_merged(survey, idea) for idea in ideas if idea],
    )


def _model_of_alias(alias: str, survey: Survey) -> str:
    """Returns the alias's model on the day of the last selected turn of a subagent."""
    turns = survey.replay.subagent_turns.filter("selected")
    last = aggregates(turns, pl.col("at").max())[0] or survey.selection.query.now
    return resolve_alias(alias, last.date(), turns["model"].unique())


def _readers(survey: Survey) -> set[str]:
    """Returns the types that only read and search. A reviewer's calls do too, so its name and its tasks also count."""
    calls, kind = survey.selection.whole.calls, pl.col("call_class")
    launches = calls.drop_nulls(["agent", "subagent_type"]).select("sid", "subagent_type", "summary", thread="agent")
    threads = calls.filter(~IS_MAIN).group_by("sid", "thread")
    made = threads.agg(made=pl.len(), read=kind.is_in(_READING).sum(), wrote=kind.is_in(_WRITING).sum())
    runs = launches.join(made, on=["sid", "thread"], how="left")
    kinds = runs.group_by("subagent_type").agg("summary", pl.sum("made", "read", "wrote")).collect()
    return {
        name
        for name, tasks, made_calls, read, wrote in kinds.rows()
        if (made_calls or _SEARCHES.search(name) or all(_SEARCHES.search(task or "") for task in tasks))
        and not wrote
        and made_calls - read <= _MOST_ELSE * made_calls
        and not _NEEDS_JUDGEMENT.search(name)
        and sum(bool(_NEEDS_JUDGEMENT.match(task or "")) for task in tasks) <= _MOST_JUDGING * len(tasks)
    }


def _models(turns: pl.DataFrame) -> str:
    counts = turns["model"].value_counts().sort("count", "model", descending=[True, False])
    return name_list(list(dict.fromkeys(map(plain_name, counts["model"]))))


def _smaller_size(models: list[str], reads: bool) -> int | None:
    """Returns the size to move to, from each run's model. What does more than read goes one step down, once."""
    sizes = [size for model in models if (size := family_rank(model)) is not None]
    if not sizes or family_rank(models[-1]) is None:
        return None
    now = sorted(sizes[-_RECENT:])[len(sizes[-_RECENT:]) // 2]
    if reads:
        return 0 if now else None
    has_stepped_down = sum(size > now for size in sizes) >= FEWEST_SESSIONS
    return now - 1 if now > 1 and not has_stepped_down else None


def _finding(survey: Survey, users: Owner, turns: pl.DataFrame, readers: set[str]) -> Finding | None:
    kind = turns["subagent_type"][0]
    reads = kind in readers
    runs = turns.group_by("sid", "thread").agg(pl.col("at").min(), pl.col("model").first()).sort("at", "sid", "thread")
    if (size := _smaller_size(runs["model"].to_list(), reads)) is None:
        return None
    users, setting = replace(users, sessions=users.sessions.filter(among(turns["sid"]))), f"{ALIASES[size]} {kind}"
    if users.has_already("subagent-model", setting) or not (advice := users.advice("subagent-model", setting)):
        return None
    model = _model_of_alias(ALIASES[size], survey)
    change = UseModel(model, subagents=True, subagent_type=kind, target=users.target)
    if not (survey.is_worth_listing(savings := survey.replay.savings([change])) and survey.is_still_happening(savings)):
        return None
    people = users.sessions["person"].drop_nulls().unique().sort()
    whose = f" of {name_list(list(people))}" if people.len() else ""
    does = "It only reads and searches." if reads else "It may plan, write or review, so only a trial can tell."
    evidence = (
        f"It ran {counted(runs.height, 'time')} in {counted(savings.height, 'session')}{whose}, on "
        f"{_models(turns)}. {does} {_CAUTION}"
    )
    title = f"{'Run' if reads else 'Try'} the `{kind}` subagent on {model}"
    basis = EQUAL_WORK if reads else AT_MOST
    return Finding("subagent-model", kind, title, evidence, advice, basis, savings, change)


def _merged(survey: Survey, parts: list[Finding]) -> Finding:
    models = {part: part.change.model for part in parts if isinstance(part.change, UseModel)}
    reads = parts[0].is_likely
    names = name_list([f"`{part.target}`" for part in parts], 2)
    title = f"Run {names} on {models[parts[0]]}" if reads else f"Try {names} one model down"
    each = ", ".join(f"{part.target} on {model} {survey.gain_text(part)}" for part, model in models.items())
    does = "only read and search" if reads else "may plan, write or review, so only a trial can tell"
    evidence = f"These subagents {does}. {_CAUTION} For the same tokens: {each}."
    advice = combined_advice(part.advice for part in parts)
    return survey.merged(parts, "readers" if reads else "one step down", title, evidence, advice)
