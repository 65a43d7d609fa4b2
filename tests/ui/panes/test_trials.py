from datetime import timedelta

from harbour_tui.host.trial import Trial
from harbour_tui.store.trials import Trials
from tests.cli.test_trial import TICKETS, arm, work
from tests.loading import loaded
from tests.transcript import START
from tests.ui.driving import opened

NOW = START + timedelta(days=3)


async def test_a_lever_starts_its_trial_once_it_is_agreed_and_changes_lists_it(root, store):
    for number, ticket in enumerate(TICKETS * 2, 1):  # each ticket's second session reads the same file again
        work(root, number, ticket, number, 500 if arm(ticket) == "b" else 1000)
    Trials(store).start(Trial("t", START, 20))
    async with opened(loaded(root, store=store), NOW, (100, 30), {"since": START}, pane="levers") as operator:
        await operator.press("slash", *"file-list:", "enter", "b")
        assert "A verdict would take" in operator.sees and "as file-list." in operator.sees
        await operator.press("escape")
        assert len(Trials(store).all) == 1
        await operator.press("b", "y", "8")
        started = Trials(store).all[1]
        assert (started.name, started.gives, started.started) == ("file-list", "pointers", NOW)
        assert "running" in operator.line_with(f"file-list: 0 of {started.planned}")
        await operator.press("down")
        assert "Cheaper with the change: -50% in spend for a typical piece of work" in operator.sees
