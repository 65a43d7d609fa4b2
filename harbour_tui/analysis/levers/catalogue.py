"""Every lever: the kind of change, its risk, and the function that sizes it and finds where it applies."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from harbour_tui.analysis.levers.estimates import LeverEstimate
from harbour_tui.analysis.levers.estimators import orientation
from harbour_tui.analysis.levers.estimators.cache_rewrites import cache_rewrites, valid_rewrites
from harbour_tui.analysis.levers.estimators.compaction import cold_resume, fresh_start
from harbour_tui.analysis.levers.estimators.effort import effort
from harbour_tui.analysis.levers.estimators.extra_turns import extra_turns
from harbour_tui.analysis.levers.estimators.large_results import large_results
from harbour_tui.analysis.levers.estimators.memory_file import memory_file
from harbour_tui.analysis.levers.estimators.stale_install import stale_install
from harbour_tui.analysis.levers.estimators.subagent_model import subagent_model
from harbour_tui.analysis.levers.estimators.trim_startup import trim_startup
from harbour_tui.analysis.levers.findings import Finding, Survey


@dataclass(frozen=True)
class Lever:
    """A lever is a kind of change that could cut spend."""

    size: Callable[[Survey], LeverEstimate]
    change: str
    risk: str  # low only where nothing that the agent does changes
    measure_after: str
    undo: str | None = None  # for one that names no targets, and so is its own finding
    action: str | None = None  # where `change` does not say how
    only_trials: bool = False  # it names targets, but can only bound what they would save

    def estimate(self, survey: Survey) -> LeverEstimate:
        """Returns its size over the whole range, with only the findings that have not been followed since."""
        estimate = self.size(survey)
        return replace(
            estimate, findings=[_with_checkout_caveat(survey, found) for found in survey.still_to_do(estimate.findings)]
        )


def _with_checkout_caveat(survey: Survey, found: Finding) -> Finding:
    if "CLAUDE.md" not in found.advice.action or survey.selection.dataset.history.checkouts:
        return found
    return replace(found, evidence=f"{found.evidence} No checkout was read, so the repo may have this already.")


_TO_FIRST = "Spend to the first productive call and per finished ticket"
LEVERS = {
    "drop-bootstrap": Lever(
        lambda survey: orientation.drop_bootstrap(survey.selection),
        "Deliver the task at launch, with no warm-up before it",
        "medium: the agent starts without what the warm-up told it",
        f"{_TO_FIRST}; finding should not grow by what the bootstrap lost.",
        "Put the warm-up back in the launch prompt.",
    ),
    "file-list": Lever(
        lambda survey: orientation.file_list(survey.selection),
        "Hand each later session the files that earlier ones used",
        "medium: a list can anchor a session, and a review loses independence",
        f"{_TO_FIRST}, and what reviews find.",
        "Leave the list out of the prompt.",
        "Put what `harbour-tui pointers TICKET` prints at the top of the first prompt of that ticket's next session.",
    ),
    "named-paths": Lever(
        lambda survey: orientation.named_paths(survey.selection),
        "Put the ticket's paths atop the implementation prompt",
        "medium: a wrong path can anchor the session",
        f"{_TO_FIRST}, and what reviews find.",
        "Leave the paths out of the prompt.",
    ),
    "beat-file-list": Lever(
        lambda survey: orientation.beat_file_list(survey.selection),
        "Remind each later task of the files its session has read",
        "medium: the agent may trust what it read before a file changed",
        "Re-orientation's share of the spend, and later beats' re-reads.",
        "Leave the reminder out of the prompt.",
        "Put what `harbour-tui pointers TICKET --session ID` prints at the top of that session's next task.",
    ),
    "research-tools": Lever(
        lambda survey: orientation.research_tools(survey.selection),
        "Give research one-call lookups of symbols and history",
        "medium: a lookup can miss what a search would find",
        "Calls and spend per research session, and per finished ticket.",
        "Take the lookups out of the research prompt.",
    ),
    "quiet-wakes": Lever(
        lambda survey: orientation.quiet_wakes(survey.selection),
        "Wake a supervisor only when there is something to do",
        "medium: a skipped wake may have mattered",
        "The supervisors' quiet share, and how long tickets take to finish.",
        "Wake it as often as before.",
    ),
    "inherit-plan": Lever(
        lambda survey: orientation.inherit_plan(survey.selection),
        "Let a planned ticket's children inherit its plan",
        "medium: a child's part may have drifted from the plan, and a skipped review finds nothing",
        "Spend per finished child ticket, and what reviews of their implementation find.",
        "Plan each child again.",
        "Start each child of a planned ticket at implementation, with its part of the parent's plan in the prompt.",
    ),
    "cache-rewrites": Lever(
        cache_rewrites,
        "Keep the cache for as long as suits your pauses",
        "none",
        "Cache writes' share of the spend, and the rewrites that remain by cause.",
    ),
    "trim-startup": Lever(
        trim_startup,
        "Turn off the skills, plugins and connectors you never use",
        "low: the agent loses only what it does not call",
        "The first turn's window, and the base's share of the context.",
    ),
    "memory-file": Lever(
        memory_file,
        "Keep the repo's memory file short",
        "medium: an instruction that is moved out may be missed",
        "The first turn's window, and spend to the first productive call.",
        only_trials=True,
    ),
    "fresh-start": Lever(
        fresh_start,
        "Compact or start a new session once the window is long",
        "medium: a summary leaves things out, so the agent must orient again",
        "Spend per finished ticket, and orientation's share, which will rise.",
        only_trials=True,
    ),
    "cold-resume": Lever(
        cold_resume,
        "Compact a large window before a break",
        "medium: a summary leaves things out",
        "Rewrites after idling, and spend per finished ticket.",
        only_trials=True,
    ),
    "subagent-model": Lever(
        subagent_model,
        "Run subagents on a smaller model",
        "medium: it may miss things, above all in reviews",
        "Subagents' turns and spend, and what reviews find.",
    ),
    "large-results": Lever(
        large_results,
        "Read large files in parts, and quieten noisy commands",
        "medium: the agent sees less, and may take more calls to find the rest",
        "The most expensive items to carry, and the calls per session.",
        only_trials=True,
    ),
    "extra-turns": Lever(
        extra_turns,
        "Do in one turn what now takes several",
        "medium: it changes how the agent works, and its checks of its own work",
        "Turns per session, and spend per finished ticket.",
        only_trials=True,
    ),
    "valid-rewrites": Lever(
        valid_rewrites,
        "Stop rewriting a cache that is still valid",
        "medium: it changes how you or the agent work",
        "Cache writes' share of the spend, and the rewrites that remain by trigger.",
        only_trials=True,
    ),
    "effort": Lever(
        effort,
        "Run the model at one step less of effort",
        "medium: it thinks and checks less, and may miss things",
        "Spend per finished ticket, the share that lands, and what reviews find.",
        only_trials=True,
    ),
    "stale-install": Lever(
        stale_install,
        "Update an old install that is still in use",
        "medium: a newer version has other prompts and tools, and may start larger",
        "The versions that sessions run, and the first turn's window.",
        only_trials=True,
    ),
}
