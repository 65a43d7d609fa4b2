"""The bars, legends and charts that every pane shares."""

from colorsys import rgb_to_hsv
from datetime import datetime, timedelta
from unicodedata import category

import pytest

from harbour_tui.ui.drawing import palette
from harbour_tui.ui.drawing.charts import bar_list, stacked_bar, time_chart
from harbour_tui.ui.drawing.legend import Legend
from harbour_tui.ui.drawing.lines import plain, text_of

SEVEN = dict(zip("abcdefg", (1, 7, 2, 6, 3, 5, 4), strict=True))


def test_a_legend_keeps_the_four_largest_and_adds_up_the_rest():
    legend = Legend(SEVEN)
    assert text_of(legend.line(80)) == "■ b  ▣ d  ▩ f  □ g  ▫ the rest"
    assert text_of(stacked_bar(legend.fold(SEVEN), 28)) == "■" * 7 + "▣" * 6 + "▩" * 5 + "□" * 4 + "▫" * 6


def test_five_phases_keep_their_colours_and_their_order():
    sizes = {"bootstrap": 0, "briefing": 1, "finding": 3, "reorientation": 2, "work": 9, "quiet": None, "subagents": 1}
    assert text_of(Legend(sizes, own_colours=True).line(80, str.title)) == (
        "▦ Briefing  ▣ Finding  ▨ Reorientation  ■ Work  ▤ Subagents"
    )


def test_a_narrow_legend_cuts_its_longest_names_and_keeps_every_colour():
    assert text_of(Legend({"a-very-long-name": 2, "short": 1}).line(20)) == "■ a-very-lo… ▣ short"


@pytest.mark.parametrize("paints", [palette.PHASES, palette.OUTCOMES, palette.SERIES])
def test_the_parts_of_a_chart_differ_without_colour_and_are_not_punctuation(paints):
    together = [*paints.values(), palette.PAINTS["rest"]]
    for glyphs in ({paint.area for paint in together}, {paint.square for paint in together}):
        assert (len(glyphs), {category(glyph) for glyph in glyphs}) == (len(together), {"So"})


def test_red_is_only_for_what_is_blocked_or_failed():
    def is_red(colour):
        hue, saturation, _ = rgb_to_hsv(*bytes.fromhex(colour[1:]))
        return saturation > 0.25 and not 25 < hue * 360 < 320

    red = {name for name, paint in palette.PAINTS.items() if is_red(paint.dark) or is_red(paint.light)}
    assert red == {"alert", "struggle"}


@pytest.mark.parametrize(("last", "total"), [(1.5, "≥$1.50"), (None, "unpriced")])
def test_a_list_of_bars_adds_up_the_rows_that_do_not_fit(last, total):
    rows = [(plain("a"), 8, 0), (plain("b"), 4, 0), (plain("c"), last, 0), (plain("d"), None, 2)]
    assert [text_of(line).split() for line in bar_list(rows, "cost", 24, 3)] == [
        ["a", "$8.00", "■■■■■■■■"],
        ["b", "$4.00", "■■■■"],
        ["2", "more", total],
    ]


@pytest.mark.parametrize(
    ("minutes", "count", "labels"),
    [
        (20, 12, "22:00 23:00 2 Mar 01:00"),
        (60, 1, "22:00"),
        (60, 48, "2 Mar 12:00 3 Mar 12:00"),
        (60, 200, "12:00 9 Mar 12:00 10 Mar"),
    ],
)
def test_the_chart_over_time_labels_days_and_round_times_and_keeps_the_latest(minutes, count, labels):
    stacks = {datetime(2026, 3, 1, 22) + timedelta(minutes=minutes * at): {"amount": 2.0} for at in range(count)}
    first, *_, last = map(text_of, time_chart(stacks, str, 60, 4))
    assert (first.split()[0], " ".join(last.split())) == ("2.0", labels)
