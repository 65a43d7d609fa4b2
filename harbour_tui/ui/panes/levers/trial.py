"""Starts a finding's trial, once the user has been told how long it will take."""

import asyncio
import re
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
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
from harbour_tui.ui.view import View

_GIVEN_BY_THE_HOOK = {"file-list": POINTERS}
_LONGEST_NAME = 48


async def offer_trial(pane: Widget, view: View, row: Row, on_started: Callable[[], object]) -> None:
    trials = view.snapshot.trials

    async def start(agreed: bool | None) -> None:
        if not agreed:
            return
        try:
            await asyncio.to_thread(trials.start, trial)
        except UserError as error:
            pane.notify(str(error), severity="warning", markup=False)
            return
        pane.notify(f"The trial {trial.name} has begun. Press 8 to follow it.", markup=False)
        on_started()

    try:
        wanted = _trial_of(row["key"], trials.all, view.query.now)
        trial, forecast = await asyncio.to_thread(view.loader.plan_trial, wanted)
    except UserError as error:
        pane.notify(str(error), severity="warning", markup=False)
        return
    if row["saving_pct"] is not None and row["saving_pct"] < USUAL_SAVING_PCT:
        forecast.append(
            f"This change can save at most {pct(row['saving_pct'], 1)}, so the verdict may well be unclear."
        )
    paragraphs = [plain(row["change"], "bold"), [], plain(" ".join(forecast)), [], plain(how_it_runs(trial))]
    if not trials.store:
        paragraphs += [[], plain("This run keeps nothing, so the trial only shows on Changes until you quit.", "muted")]
    pane.app.push_screen(ConfirmDialog(f"Begin the trial {trial.name}?", paragraphs), start)


def _trial_of(key: str, others: Sequence[Trial], now: datetime) -> Trial:
    """Returns a trial named after the finding in one shell word, with a number if that has been tried before."""
    word = re.sub(r"\W+", "-", key.removesuffix(f":{EVERYONE}")).strip("-")[:_LONGEST_NAME]
    taken = {other.name: other for other in others}
    names = (word if number == 1 else f"{word}-{number}" for number in count(1))
    name = next(name for name in names if name not in taken or not taken[name].stopped)
    if name in taken:
        raise UserError(f"Its trial, {name}, has already begun. Press 8 to follow it.")
    return Trial(name, now.astimezone(UTC), 0, gives=_GIVEN_BY_THE_HOOK.get(key.partition(":")[0]))
