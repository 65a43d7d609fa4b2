from datetime import timedelta

from tests.transcript import START, Transcript, in_shop
from tests.ui.driving import opened, snapshot_of

LATER, SMALL, RESULT = START + timedelta(hours=9), (80, 24), "x" * 26_000


async def test_the_matrix_has_a_row_a_step_and_follows_the_scope(tmp_path):
    work = [("LIN-1", "research", "a"), ("LIN-1", "plan", "ab"), ("LIN-1", "review", "abcd")]
    for number, (ticket, role, files) in enumerate([*work, ("LIN-2", "review", "a")], 1):
        session = in_shop(tmp_path, number, ticket, start=START + timedelta(hours=number)).launch(role)
        for name in files:
            session.read_file(f"{name}.py", RESULT)
        session.reply().save()
    async with opened(snapshot_of(tmp_path), LATER, SMALL, pane="tickets") as operator:
        assert "v steps" in operator.sees
        await operator.press("v", "end")
        assert operator.line_with("sessions ").split()[-3:-1] == ["research", "plan"]
        assert operator.line_with("review ").split()[-5:-1] == ["$0.15", "50%", "25%", "50%"]
        assert "50% by plan, in 1 session after it" in operator.sees
        await operator.press("escape", "end", "enter", "v")
        assert operator.app.view.query.ticket == "LIN-2" and "No ticket with two steps" in operator.sees


async def test_a_fleet_with_no_steps_is_not_offered_them(tmp_path):
    Transcript(tmp_path).say("Go").read_file("a.py").reply().save()
    async with opened(snapshot_of(tmp_path), LATER, SMALL, pane="tickets") as operator:
        await operator.press("v")
        assert operator.app.pane.id == "tickets" and "steps" not in operator.sees
