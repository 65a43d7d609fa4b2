"""Starts a finding's trial, once the user has been told how long it will take."""

import asyncio
import re
from collections.abc import Sequence
from datetime import UTC
from itertools import count

from textual.widget import Widget

from harbour_tui.analysis.levers.owners import EVERYONE
from harbour_tui.analysis.trials.planning import USUAL_SAVING_PCT, how_it_runs
from harbour_tui.errors import UserError
from harbour_tui.host.trial import POINTERS, Trial
from harbour_tui.text.numbers import pct
from harbour_tui.ui.dialogs.text import ConfirmDialog
from harbour_tui.ui.drawing.lines import plain
from harbour_tui.ui.drawing.names import Row
from harbour_tui.ui.panes.changes.trials import TRIAL_PREFIX
from harbour_tui.ui.places import MarksChanged
from harbour_tui.ui.view import View

_GIVEN_BY_THE_HOOK = {"file-list": POINTERS}
_LONGEST_NAME = 48


async def offer_trial(pane: Widget, view: View, row: Row) -> None:
    trials = view.snapshot.trials
    name = _trial_name(row["key"], trials.all)

    def point_to_it(news: str) -> None:
        pane.notify(f"The trial {name} {news}. Press 8 to follow it.", markup=False)
        pane.post_message(MarksChanged(TRIAL_PREFIX + name))

    async def start(agreed: bool | None) -> None:
        try:
            if agreed:
                await asyncio.to_thread(trials.start, trial)
                point_to_it("has begun")
        except UserError as error:
            pane.notify(str(error), severity="warning", markup=False)

    if any(other.name == name for other in trials.all):
        point_to_it("has already begun")
        return
    wanted = Trial(name, view.query.now.astimezone(UTC), 0, gives=_GIVEN_BY_THE_HOOK.get(row["lever"]))
    try:
        trial, forecast, missing = await asyncio.to_thread(view.loader.plan_trial, wanted)
    except UserError as error:
        pane.notify(str(error), severity="warning", markup=False)
        return
    if row["saving_pct"] is not None and row["saving_pct"] < USUAL_SAVING_PCT:
        forecast.append(f"This change saves at most {pct(row['saving_pct'], 1)}, so even the full trial may miss it.")
    step = missing if trial.gives else f"The change: {row['action']}"
    paragraphs = [plain(forecast[0], "bold") + plain(f" {' '.join(forecast[1:])}"), []]
    paragraphs += [plain(how_it_runs(name, trial.gives)), *map(plain, filter(None, [step])), []]
    lasts = "" if trials.store else " This run keeps nothing, so the trial lasts only until you quit."
    paragraphs.append(plain(f"The verdict will show on 8 Changes, as {name}.{lasts}"))
    pane.app.push_screen(ConfirmDialog("Begin a trial of this change?", paragraphs), start)


def _trial_name(key: str, others: Sequence[Trial]) -> str:
    """Returns the finding's key as one shell word, with a number if a trial of that name was stopped."""
    word = re.sub(r"\W+", "-", key.removesuffix(f":{EVERYONE}")).strip("-")[:_LONGEST_NAME]
    stopped = {other.name for other in others if other.stopped}
    names = (word if number == 1 else f"{word}-{number}" for number in count(1))
    return next(name for name in names if name not in stopped)
