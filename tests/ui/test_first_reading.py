"""What a new user must be able to read off a small screen. The figures are the demo's."""

import re

import pytest
from pytest import approx

from harbour_tui.reports.outcomes import OutcomeTotals
from harbour_tui.ui.drawing.columns import count_column, lay_out
from harbour_tui.ui.drawing.lines import adding_up, plain, text_of
from harbour_tui.ui.drawing.outcomes import unknown_lines
from tests.ui.driving import opened

SMALL = (80, 24)


@pytest.mark.parametrize(
    ("cells", "shown"),
    [
        (80, "$9.00 landed · $2.00 dropped · $1.00 unknown"),
        (42, "$9.00 landed · $2.00 dropped · $1.00 other"),
        (41, "$9.00 landed · $3.00 other"),
    ],
)
def test_parts_that_do_not_fit_are_added_up(cells, shown):
    parts = [(plain(f"${cost}.00 {name}"), cost) for name, cost in (("landed", 9), ("dropped", 2), ("unknown", 1))]
    assert text_of(adding_up(parts, "cost", cells)) == shown


def test_headings_that_fill_their_columns_stay_apart():
    columns = [count_column(title, title) for title in ("share", "vs before", "sessions")]
    assert text_of(lay_out(columns, 26).table([])[0]) == "share  vs before  sessions"


def test_why_outcomes_are_unknown_is_never_cut():
    note = "Some outcomes in cli are unknown, as the checkout has no commit since the work. Try `git fetch`."
    assert "".join(map(text_of, unknown_lines(OutcomeTotals(None, note), 76))) == note


async def test_the_reasons_add_up_to_the_change(demo):
    async with opened(demo, size=SMALL, pane="spend") as operator:
        why, change = operator.line_with("Why: "), operator.app.pane.latest.overview.change.change
        assert "read from cache" in why and " · other " in why
        assert sum(float(sign + size) for sign, size in re.findall(r"([-+])\$([\d.]+)", why)) == approx(
            change, abs=0.02
        )


async def test_a_session_says_what_each_figure_is_of(demo):
    async with opened(demo, size=SMALL, query={"session": "e89b7f91"}, pane="session") as operator:
        assert "$1.74 (50%) on writing replies and re-sending them every turn" in operator.sees
        assert "87 turns averaging 64k tokens" in operator.sees
        assert "$0.76 on beat 11, the most expensive: prompt “wake”" in operator.sees
        assert "its ticket landed" in operator.line_with("Outcome")
        assert "14 beats in 15 rows" in operator.sees and "text sent" not in operator.sees
        await operator.press("w")
        assert "on its replies · largest part below" in operator.line_with("Largest cost")


async def test_a_ticket_says_what_its_re_reads_count(demo):
    async with opened(demo, size=SMALL, pane="tickets") as operator:
        await operator.press("enter")
        assert "$0.33 (5%) on re-reads: carrying text that an earlier session had read" in operator.sees
        assert "re-reads  after a change" in operator.sees
