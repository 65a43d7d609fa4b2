import csv
import io
import json
import math
import re
from functools import partial

import polars as pl
import pytest
from rich.cells import cell_len

from harbour_tui.reports.columns import COST, ReportColumn, columns
from harbour_tui.reports.formats import format_rows
from harbour_tui.reports.report_table import as_details, as_table, columns_to_show, total_line
from tests.transcript import Transcript

ACTIVE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def formatted(form, rows, *measure):
    return "".join(format_rows(rows, form, *measure))


as_json, as_csv, as_markdown = (partial(formatted, form) for form in ("json", "csv", "md"))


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


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("a;=1+1", "a;'=1+1"),
        ('a; "+1;@b', "a;' \"+1;'@b"),
        ("\uff1d1+1", "'\uff1d1+1"),
        ("\u3000\uff20SUM(A1)", "'\u3000\uff20SUM(A1)"),
        ("a;\uff0d1", "a;'\uff0d1"),
        ("cd a; x=1 ls -l", "cd a; x=1 ls -l"),
    ],
)
def test_no_formula_follows_a_semicolon_or_hides_in_wide_signs(text, written):
    assert list(csv.reader(io.StringIO(as_csv(pl.DataFrame({"key": [text]})))))[1] == [written]


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("ask @bob about #12", "ask `@bob` about `#12`"),
        ("shop#113 GH-4 !7 :tada:", "`shop#113` `GH-4` `!7` `:tada:`"),
        ("https://a.test/*b* www.a.test", "`https://a.test/*b*` `www.a.test`"),
        ("`@bob`|#1\\", r"\``@bob`\`\|`#1`\\"),
        ("C# at 10:30:00, shop:a.js", "C# at 10:30:00, shop:a.js"),
    ],
)
def test_markdown_mentions_and_links_nothing(text, written):
    assert as_markdown(pl.DataFrame({"key": [text]})).splitlines()[2] == f"| {written} |"


@pytest.mark.parametrize("write", [as_json, as_csv, as_markdown, lambda rows: as_table(rows, "day", [COST], None)])
@pytest.mark.parametrize("figure", [0.0, 0.3, 1.125, 12.345678905, 100 / 3, 12_345_678_901.0])
def test_the_order_of_adding_does_not_show(write, figure):
    noise = 4 * math.ulp(figure or 1)
    assert len({write(pl.DataFrame({"key": ["a"], "cost": [figure + off]})) for off in (-noise, 0, noise)}) == 1


def test_a_large_total_keeps_every_whole_digit():
    assert as_csv(pl.DataFrame({"tokens": [123_456_789_012.0]})) == "tokens\n123456789012.0\n"


@pytest.mark.parametrize("name", ["context", "items", "orientation", "bootstrap", "levers"])
def test_a_report_gives_the_same_bytes_each_run(cli, name):
    runs = [cli("report", name, "--demo", "--now", "2026-12-01T15:00", "--format", "csv") for _ in range(3)]
    assert runs[0].out.count("\n") > 2 and len({run.out for run in runs}) == 1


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


def test_markdown_is_for_people():
    figures = {"cost": [1415.794], "base_pct": [12.34], "tokens": [1_234_567], "turns": [19154], "spend": [2.5]}
    rows = pl.DataFrame({"key": ["$x$"], **figures})
    assert as_markdown(rows, "cost").splitlines()[2] == r"| \$x\$ | $1,416 | 12% | 1.2M | 19,154 | $2.50 |"


@pytest.mark.parametrize(("unrecorded", "told"), [(106, "$1,416 + about $106 not recorded"), (14, "$1,416")])
def test_a_total_shows_what_was_not_recorded_from_one_percent(unrecorded, told):
    rows = pl.DataFrame(
        {"key": ["all"], "cost": 1416.0, "unrecorded_cost": unrecorded - 10, "missing_cost": 10, "unpriced_turns": 0}
    )
    assert total_line(rows) == f"Total at list price: {told}."


def test_json_has_ten_digits_and_null_for_the_unknown():
    rows = pl.DataFrame({"key": ["é", "b"], "share_pct": [100 / 3, float("nan")]})
    assert json.loads(as_json(rows)) == [{"key": "é", "share_pct": 33.33333333}, {"key": "b", "share_pct": None}]
    assert json.loads(as_json(rows.clear())) == []


@pytest.mark.parametrize("width", [None, 40, 41])
def test_wide_characters_keep_columns_aligned(width):
    rows = pl.DataFrame({"key": ["漢字" * 20, "🌊 e\u0301", "plain"], "turns": [1, 22, 333]})
    lines = as_table(rows, "repo", columns("turns"), width).splitlines()
    assert set(map(cell_len, lines)) == {width or 87}


def test_wide_characters_keep_details_aligned():
    rows = pl.DataFrame({"key": ["漢字", "a"], "rule": ["x", "y"]})
    assert as_details(rows, "repo", ["rule"], 80).splitlines()[2:] == ["  漢字  x", "  a     y"]


class TestTooManyColumns:
    NAMES = tuple(f"figure{number}" for number in range(6))

    def table(self, height):
        rows = pl.DataFrame({"key": [f"row{number}" for number in range(height)]})
        return as_table(rows.with_columns(**dict.fromkeys(self.NAMES, pl.lit(7))), "role", columns(*self.NAMES), 35)

    def test_a_few_rows_are_turned(self):
        assert [line.split() for line in self.table(2).splitlines()[2:]] == [[name, "7", "7"] for name in self.NAMES]

    def test_more_are_continued_below(self):
        headings = [part.splitlines()[0].split() for part in self.table(10).split("\n\n")]
        assert headings == [["role", *self.NAMES[:3]], ["role", *self.NAMES[3:]]]

    def test_a_long_list_loses_its_last_columns_and_says_so(self):
        assert self.table(30).splitlines()[-1].startswith("(3 more columns")


def test_ranked_columns_go_by_the_last_row_and_empty_ones_go():
    rows = pl.DataFrame({"n": [1, 1], "a": [9, 1], "b": [0, 0], "c": [1, 5]})
    shown = columns_to_show(rows, columns("n", *(ReportColumn(name, ranked_by=name) for name in "abc")))
    assert [column.name for column in shown] == ["n", "c", "a"]


def test_a_terminal_table_takes_the_same_units_and_gives_plain_words():
    figures = {"cost": [1415.794], "base_pct": [12.34], "tokens": [1_234_567], "turns": [19154], "phase": ["briefing"]}
    table = as_table(pl.DataFrame({"key": ["a"], **figures}), "day", columns(*figures), None)
    assert table.splitlines()[2] == "a    $1,416  12.3%    1.2M  19,154  reading the task"
