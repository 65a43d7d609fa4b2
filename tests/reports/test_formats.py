import csv
import io
import json
import re

import polars as pl
import pytest
from rich.cells import cell_len

from harbour_tui.reports.formats import as_csv, as_json, as_markdown
from harbour_tui.reports.table import as_details, as_table, largest_first
from harbour_tui.reports.text import dollars, pct_range, short
from tests.transcript import Transcript

ACTIVE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


@pytest.mark.parametrize("form", ["table", "json", "csv", "md"])
@pytest.mark.parametrize("name", ["sessions", "timeline", "items", "bootstrap", "tickets"])
def test_no_control_code_gets_out(cli, tmp_path, name, form):
    codes = "\x1b[31m\x1b]0;title\x07\x9b2J\u202e\x7f\r"
    session = Transcript(tmp_path, cwd=f"/srv/a{codes}").read_file(f"b{codes}.js").say(f"Fix{codes} it.")
    session.bash(f"echo '{codes}'", "ok").reply(model=f"m{codes}").save()
    told = cli("report", name, tmp_path, "--session", session.id, "--format", form)
    assert told.status == 0 and told.out and not ACTIVE.search(told.out + told.err)


@pytest.mark.parametrize("form", ["table", "json", "csv", "md"])
def test_a_path_that_looks_like_markup_is_kept(cli, tmp_path, form):
    Transcript(tmp_path).say("Go.").read_file("app/[slug]/page.tsx").reply().save()
    kept = r"app/\[slug\]/page.tsx" if form == "md" else "app/[slug]/page.tsx"
    assert kept in cli("report", "items", tmp_path, "--format", form).out


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+1", "@SUM(A1)", "\t=1", "\r=1", "\x1b[0m=1", " =1"])
def test_no_csv_cell_is_a_formula(text):
    (_, row) = csv.reader(io.StringIO(as_csv(pl.DataFrame({"key": [text], "change": [-2.5]}))))
    assert not row[0].lstrip().startswith(tuple("=+-@")) and row[0].endswith(text[-1]) and row[1] == "-2.5"


def test_csv_keeps_commas_and_quotes_and_leaves_the_unknown_empty():
    rows = pl.DataFrame({"key": ['a,"b"\nc'], "cost": [None], "repeat": [True]})
    assert as_csv(rows) == 'key,cost,repeat\n"a,""b"" c",,true\n'


def test_no_markdown_cell_breaks_its_table_or_acts():
    rows = pl.DataFrame({"key": ["a | b\nc\\", "<img> `x` *y* snake_case _z_"], "n": [1, None]})
    assert as_markdown(rows).splitlines() == [
        "| key | n |",
        "| --- | --: |",
        r"| a \| b c\\ | 1 |",
        r"| \<img\> \`x\` \*y\* snake_case \_z\_ |  |",
    ]


def test_json_is_unrounded_with_null_for_the_unknown():
    rows = pl.DataFrame({"key": ["é", "b"], "share_pct": [100 / 3, float("nan")]})
    assert json.loads(as_json(rows)) == [{"key": "é", "share_pct": 100 / 3}, {"key": "b", "share_pct": None}]
    assert json.loads(as_json(rows.clear())) == []


@pytest.mark.parametrize("width", [None, 40, 41])
def test_wide_characters_keep_columns_aligned(width):
    rows = pl.DataFrame({"key": ["漢字" * 20, "🌊 e\u0301", "plain"], "turns": [1, 22, 333]})
    lines = as_table(rows, "repo", ["turns"], width).splitlines()
    assert set(map(cell_len, lines)) == {width or 87}


def test_wide_characters_keep_details_aligned():
    rows = pl.DataFrame({"key": ["漢字", "a"], "rule": ["x", "y"]})
    assert as_details(rows, "repo", ["rule"], 80).splitlines()[2:] == ["  漢字  x", "  a     y"]


class TestTooManyColumns:
    NAMES = tuple(f"figure{number}" for number in range(6))

    def table(self, height):
        rows = pl.DataFrame({"key": [f"row{number}" for number in range(height)]})
        return as_table(rows.with_columns(**dict.fromkeys(self.NAMES, pl.lit(7))), "role", self.NAMES, 35)

    def test_a_few_rows_are_turned(self):
        assert [line.split() for line in self.table(2).splitlines()[2:]] == [[name, "7", "7"] for name in self.NAMES]

    def test_more_are_continued_below(self):
        headings = [part.splitlines()[0].split() for part in self.table(10).split("\n\n")]
        assert headings == [["role", *self.NAMES[:3]], ["role", *self.NAMES[3:]]]

    def test_a_long_list_loses_its_last_columns_and_says_so(self):
        assert self.table(30).splitlines()[-1].startswith("(3 more columns")


def test_ranked_columns_go_by_the_last_row_and_empty_ones_go():
    rows = pl.DataFrame({"n": [1, 1], "a": [9, 1], "b": [0, 0], "c": [1, 5]})
    assert largest_first(rows, ["n", "a", "b", "c"], ["a", "b", "c"]) == ["n", "c", "a"]


def test_numbers_are_short_and_unknown_is_never_zero():
    assert list(map(short, (940, 999.6, 9_449, 94_000, 999_999, None))) == ["940", "1.0k", "9.4k", "94k", "1.0M", "–"]
    assert [dollars(None), dollars(0.0001), dollars(3.1, True), dollars(1234)] == [
        "unpriced",
        "<$0.001",
        "≥$3.10",
        "$1,234",
    ]
    assert [pct_range(3.2, 17), pct_range(0, 0.44), pct_range(None, 1)] == ["3-17%", "0-0.4%", "–"]
