import csv
import json

import polars as pl
import pytest

from harbour_tui.errors import BadUsageError, UserError
from harbour_tui.reports.query_rows import as_rows
from harbour_tui.store import sql as running
from harbour_tui.store.sql_check import checked
from tests.transcript import Transcript


@pytest.fixture
def sql(cli, root):
    Transcript(root).say("Go").bash("echo 'read_csv(x)'", input=1).wait(days=1).bash("ls", input=2).save()
    return lambda query, *args: cli("sql", query, root, *args)


def test_it_sums_the_turns_in_the_range(sql):
    query = "select sum(input) as n, count(tool) as calls from turns join calls using (session, thread, turn)"
    assert json.loads(sql(query, "--format", "json").out) == [{"n": 3, "calls": 2}]
    assert json.loads(sql(query, "--format", "json", "--since", "2026-09-11").out) == [{"n": 2, "calls": 1}]


def test_with_no_query_it_lists_the_exports_tables(cli):
    listed = json.loads(cli("sql", "--format", "json").out)
    assert {row["table"] for row in listed} == {
        *("sessions", "beats", "turns", "calls", "touches", "blocks", "quotas"),
        "links",
        "outcomes",
    }
    assert "cache_read" in cli("sql").out


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("select cots from turns", "The nearest is cost, in turns"),
        ("select role from turns", "It is in sessions"),
        ("select 1 from turn", "Did you mean turns?"),
        ("selct 1", "not valid SQL"),
        ("select * from read_csv('{}')", "reads no file"),
        ("select * from turns where key in (select a from \"READ_CSV\" /* so */ ('{}'))", "reads no file"),
    ],
)
def test_a_mistake_is_named_and_no_file_is_read(sql, tmp_path, query, said):
    (tmp_path / "private.csv").write_text("a\nPRIVATE\n")
    outcome = sql(query.format(tmp_path / "private.csv"))
    assert (outcome.status, outcome.out, said in outcome.err) == (2, "", True), outcome.err


def test_a_readers_name_in_a_string_is_only_text(sql):
    assert "echo" in sql("select command from calls where command like '%read_csv(%'").out


@pytest.mark.parametrize("form", ["table", "json", "csv", "md"])
def test_a_column_of_any_type_is_printed(sql, form):
    query = "select max(at) - min(at) as span, array_agg(input) as inputs, 1.5::decimal(4,1) as d, "
    query += "max(input)::double / 0 as i from turns"
    outcome = sql(query, "--format", form)
    assert (outcome.status, "1 day" in outcome.out) == (0, True), outcome.err


@pytest.mark.parametrize(
    "query",
    [
        "copy (select 1) to 'books.csv'",
        "COPY turns FROM 'books.csv'",
        "select * from 'books.csv'",
        "from 'books.csv'",
        'select * from "books.csv"',
        "select * from books.csv",
        "select * from $$books.csv$$",
        "select * from turns, lateral read_csv('books.csv')",
        "select * from turns join (read_parquet('books') b join turns c on true) on true",
        "select (select 1 from 'books.csv')",
        "select * from (with \"books.csv\" as (select 1) select 1) a, 'books.csv'",
        "with read_csv as (select 1) select * from read_csv('books.csv')",
        "with turns as (select * from 'books.csv') select * from turns",
        "with gone as (delete from turns) select 1",
        "with a as (select 1) insert into turns select * from a",
        "select 'a\\' from 'books.csv' --'",
        "select 1; copy turns to 'books.csv'",
        "/* /* */ select 1 -- */ drop table turns",
        "select 1 into books",
        "create table books as select 1",
        "explain select 1",
        "show tables",
        "",
        pytest.param("select " + "(" * 2000, id="deep"),
    ],
)
def test_only_one_query_over_our_tables_is_let_through(query):
    with pytest.raises(BadUsageError):
        checked(query, ["turns"])


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ("with a as (select n from turns) select sum(n) from a; -- all", [(3,)]),
        ("with turns as (select 7 as n) select n from turns", [(7,)]),
        ('select `n` from "turns" /* ; copy */ where n in (select max(n) from TURNS)', [(2,)]),
        ("(select 1 as n) union all (select 5 as n) order by n", [(1,), (5,)]),
        ("select sum(n) over (order by n) from turns qualify row_number() over (order by n) = 2", [(3,)]),
        ("select count(*) from turns a join turns b using (n) cross join unnest([1, 2, 3]) as u(x)", [(6,)]),
        ("select * from range(1), (values ('a;--\\')) v(a)", [(0, "a;--\\")]),
        ("select x'41', b.n from turns a asof join turns b match_condition (a.n > b.n) where a.n = 2", [(b"A", 1)]),
        ("from turns select n // 2, .5::double, 1e1 order\nby n limit 1", [(0, 0.5, 10)]),
    ],
)
def test_an_ordinary_query_keeps_its_meaning(query, rows):
    context = pl.SQLContext(turns=pl.DataFrame({"n": [1, 2]}))
    assert context.execute(checked(query, ["turns"])).collect().rows() == rows


@pytest.mark.parametrize("query", ["copy (select 1) to '{}'", "select * from '{}'"])
def test_polars_touches_no_file_even_if_the_check_lets_a_query_through(tmp_path, query):
    (books := tmp_path / "books.csv").write_text("a\nPRIVATE\n")
    with running.query_runner() as run, pytest.raises(running.QueryError):
        run(query.format(books), {})
    assert books.read_text() == "a\nPRIVATE\n"


@pytest.mark.parametrize(("limit", "said"), [("MOST_MEGABYTES", "MB of memory"), ("MOST_SECONDS", "0 seconds")])
def test_a_query_is_stopped_at_its_limits(monkeypatch, limit, said):
    monkeypatch.setattr(running, limit, 0)
    endless = "select sum(a.n * b.n % (c.n + 1)) from turns a, turns b, turns c"
    with running.query_runner() as run, pytest.raises(UserError, match=said):
        run(endless, {"turns": pl.DataFrame({"n": range(10_000)})})


def test_a_heading_is_only_text():
    rows = pl.DataFrame({"=a|b": [1], "x\x1b": [2], "x\x07": [3], "^.*$": [4.0], "*": [5.0]})
    printed = {form: "".join(as_rows(rows, form)) for form in ("table", "json", "csv", "md")}
    assert next(csv.reader(printed["csv"].splitlines()))[0] == "'=a|b"
    assert printed["md"].startswith("| =a\\|b |")
    assert json.loads(printed["json"]) == rows.to_dicts()
    assert not any("\x1b" in text for text in printed.values())
