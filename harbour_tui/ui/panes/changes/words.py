"""A change in a few sentences, the answer first."""

from harbour_tui.analysis.changes.moments import MODEL, STARTUP, Moment
from harbour_tui.analysis.changes.outcomes import MEASURED, NOT_SEEN, SEEN, UNCLEAR, Outcome
from harbour_tui.analysis.stats.intervals import FEWEST
from harbour_tui.settings.query import Query
from harbour_tui.text.numbers import counted, dollar_change, dollars
from harbour_tui.ui.drawing.lines import Line, plain
from harbour_tui.ui.drawing.names import moment


def saving_text(saving: float | None) -> str:
    return dollar_change(saving).removeprefix("+")


def saving_ink(saving: float | None) -> str:
    return "" if not saving or abs(saving) < 0.005 else "down" if saving > 0 else "up"


def sentences(change: Moment | Outcome, saving: float | None, query: Query) -> list[Line]:
    return _of_moment(change, saving, query) if isinstance(change, Moment) else _of_outcome(change, query)


def _effect(saving: float | None) -> Line:
    if saving is None:
        return plain("Its worth is unknown, since a model has no price.", "bold")
    if not (ink := saving_ink(saving)):
        return plain("It costs the same for the same work.", "bold")
    words = f"saves {dollars(saving)}" if saving > 0 else f"costs {dollars(-saving)} more"
    return [("It ", "bold"), (words, f"{ink} bold"), (" in every 1,000 turns of the same work.", "bold")]


def _of_moment(change: Moment, saving: float | None, query: Query) -> list[Line]:
    if change.alternates:
        stale = change.stale
        facts = [f"{stale.version} is still in use after {stale.newest}: update or remove it."] if stale else []
        answer = plain("These are two set-ups that are used by turns. Nothing changed, so nothing is saved.", "bold")
        return [answer, *map(plain, facts)]
    since = sum(started >= change.at for started in change.sessions["started"])
    held = f"{change.new.height:,} of {since:,} sessions" if change.new.height < since else counted(since, "session")
    facts = [f"It held in {held} from {moment(change.at, query)}."]
    if change.commit:
        facts.append(f"It came with commit {change.commit[:8]}.")
    if all(change.versions):
        facts.append("The agent's version went from {} to {} with it.".format(*change.versions))
    if change.kind == STARTUP:
        facts.append("The sizes are medians near the change; Compare has means.")
    if change.kind == MODEL:
        facts.append("Another model may need more turns, or fewer.")
    return [_effect(saving), plain(" ".join(facts))]


def _of_outcome(outcome: Outcome, query: Query) -> list[Line]:
    predicted = f"Predicted: {saving_text(outcome.predicted)} saved in every 1,000 turns."
    facts = [
        f"Marked {moment(outcome.mark['at'], query)}.",
        predicted if outcome.predicted else "It had no prediction.",
    ]
    since = counted(outcome.sessions_since, "session")
    if outcome.verdict == SEEN:
        return [_effect(outcome.saving), plain(" ".join([*facts, f"The change shows in the {since} since."]))]
    if outcome.bounds:
        low, high = map(saving_text, outcome.bounds)
        facts.append(f"Over the {since} since, the saving lies between {low} and {high} (95% interval).")
    else:
        facts.append(f"It takes {FEWEST} priced sessions before and {FEWEST} after, and there are {since} since.")
    missing = "No such change is seen" if outcome.would_show else "The predicted saving has not come"
    answers = {NOT_SEEN: f"{missing} in the {since} since.", UNCLEAR: f"No clear effect in the {since} since."}
    answer = answers.get(outcome.verdict, "Too early to tell.")
    if outcome.verdict == MEASURED and (saving := outcome.saving):
        answer = f"1,000 turns now cost {dollars(abs(saving))} {'less' if saving > 0 else 'more'}, from whatever cause."
    return [plain(answer, "bold"), plain(" ".join(facts))]
