"""`stale-install`: who runs an old install of an agent by turns with a newer one."""

from collections.abc import Iterator

from harbour_tui.agents.agent import Advice
from harbour_tui.analysis.core.installs import stale_installs
from harbour_tui.analysis.levers.estimates import LeverEstimate, bounds_from_savings
from harbour_tui.analysis.levers.findings import Finding, Survey
from harbour_tui.analysis.levers.owners import FEWEST_SESSIONS
from harbour_tui.analysis.replay.changes import AT_MOST
from harbour_tui.analysis.replay.engine import NO_SAVINGS
from harbour_tui.text.numbers import counted, name_list

_RECENT = 8  # sessions; if none of them ran it, it is gone
_ADVICE = Advice(
    "Find the old copy: `which -a` lists those on your PATH, and an editor or another machine may have its own. "
    "Update it or remove it.",
    "Install that version again.",
)


def stale_install(survey: Survey) -> LeverEstimate:
    """Finds old installs that are still in use. It claims no saving, since the old one may well be cheaper."""
    parts = list(_findings(survey))
    evidence = " ".join(part.evidence for part in parts)
    title = f"Update the stale installs of {name_list([part.target for part in parts])}"
    return LeverEstimate(
        bounds_from_savings(lambda: NO_SAVINGS),
        lambda: evidence,
        evidence or "Nobody keeps going back to an older version.",
        [survey.merged(parts, "installs", title, evidence, _ADVICE)] if parts else [],
    )


def _findings(survey: Survey) -> Iterator[Finding]:
    for owner in survey.owners:
        found = stale_installs(owner.sessions["version"].to_list())
        recent = owner.sessions.height - _RECENT
        in_use = [stale for stale in found if len(stale.places) >= FEWEST_SESSIONS and stale.places[-1] >= recent]
        if not in_use:
            continue
        versions = name_list([stale.version for stale in in_use])
        places = [place for stale in in_use for place in stale.places]
        evidence = (
            f"{owner.name} ran {owner.target.agent} {versions} in {counted(len(places), 'session')}, by turns with "
            f"newer versions up to {in_use[0].newest}. Those are two set-ups, and no saving is claimed."
        )
        title = f"{owner.name}: update the stale install, {versions}"
        yield Finding("stale-install", owner.name, title, evidence, _ADVICE, AT_MOST, NO_SAVINGS)
