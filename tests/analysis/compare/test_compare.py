import json
import re
from datetime import timedelta
from math import sqrt

import pytest
from rich.cells import cell_len

from tests.transcript import HAIKU, SONNET, START, Harbour, Transcript

PERIODS = "--a", "..2026-09-10", "--b", "2026-09-11.."
HEADLINE = "app/interactive/spend_per_session"


def plain(folder, number, day=0, prompt="Go.", **rest):
    return Transcript(folder, number, start=START + timedelta(days=day), **rest).say(prompt)


@pytest.fixture
def compare(cli, tmp_path):
    return lambda *args: cli("compare", tmp_path, *(args or PERIODS), "--format", "json")


@pytest.fixture
def five_a_side(tmp_path):
    """Means of 1,000 and 700, each with a variance of 25,000."""
    for day, folder in enumerate(("before", "after")):
        for at, spend in enumerate((800, 900, 1000, 1100, 1200)):
            plain(tmp_path / folder, 10 * day + at, day).edit("a.py", input=spend - 300 * day).save()


def test_the_difference_and_its_interval_by_hand(five_a_side, compare):
    row = compare().rows[HEADLINE]
    reach = 2.306 * sqrt(25_000 / 5 + 25_000 / 5)  # Student's t with 8 degrees of freedom
    assert [row[name] for name in ("a", "b", "difference", "change_pct")] == [1000, 700, -300, -30]
    assert (row["low"], row["high"]) == pytest.approx((-300 - reach, -300 + reach), abs=0.1)
    assert row["low_pct"] < -30 < row["high_pct"] < 0
    assert (row["verdict"], row["headline"]) == ("lower", True)


def test_two_folders_give_what_the_two_periods_do(five_a_side, compare, cli, tmp_path):
    folders = cli("compare", "--a", tmp_path / "before", "--b", tmp_path / "after", "--format", "json")
    assert folders.rows == compare().rows


def test_each_figure_by_hand(tmp_path, compare):
    for number in (1, 2):
        session = Harbour(tmp_path, number).wait(minutes=number).launch("implementation", input=100)
        session.read_file("a.py", input=300).edit("b.py", input=600).save()
    Harbour(tmp_path, 3, "LIN-2", start=START + timedelta(days=1)).launch("implementation").edit("a.py").save()
    rows = {row["figure"]: (row["a"], row["b"]) for row in compare().rows.values()}
    assert rows == {
        "spend_per_session": (1000, 200),
        "spend_per_ticket": (2000, 200),
        "lower_pct": (10, 50),
        "upper_pct": (40, 50),
        "refind_strict_pct": (20, 0),  # the second session's 400 went on what the first had read
        "refind_broad_pct": (20, 0),
        "calls_to_productive": (2, 1),
        "spend_to_productive": (400, 100),
        "startup": pytest.approx((100 - 80 / 2.6,) * 2),  # the first window, less the 80 bytes of its prompt
        "mean_window": (pytest.approx(1000 / 3), 100),
    }


@pytest.mark.parametrize(
    ("source", "sessions", "turns", "usage", "difference"),
    [
        ("sessions", 3, 1, {}, 200),
        ("turns", 1, 4, {}, 300),
        ("window", 1, 1, {"input": 150}, 50),
        ("caching", 1, 1, {"input": 0, "read": 100}, -90),
        ("price", 1, 1, {"model": SONNET}, -40),
    ],
)
def test_a_difference_is_put_down_to_its_source(tmp_path, compare, source, sessions, turns, usage, difference):
    plain(tmp_path, 9).reply().save()
    for number in range(sessions):
        session = plain(tmp_path, number, day=1)
        for _ in range(turns):
            session.reply(**usage)
        session.save()
    parts = {name: value for name, value in compare().rows[HEADLINE].items() if name.startswith("total_from_")}
    assert parts == pytest.approx(dict.fromkeys(parts, 0) | {f"total_from_{source}": difference})


def test_a_shift_in_role_mix_is_warned_of_and_does_not_move_the_headline(tmp_path, compare):
    numbers = iter(range(99))
    for day, counts in enumerate(((6, 2), (2, 6))):
        for (role, spend), count in zip((("implementation", 900), ("review", 100)), counts, strict=True):
            for number in (next(numbers) for _ in range(count)):
                session = Harbour(tmp_path, number, f"LIN-{number}", start=START + timedelta(days=day))
                session.launch(role, input=spend).save()
    done = compare()
    together = {row["figure"]: row for row in done.rows.values() if row["role"] == "all"}
    assert together["spend_per_session"]["difference"] == -400
    assert [together["spend_same_mix"][name] for name in ("headline", "difference", "verdict")] == [True, 0, "unclear"]
    assert "role mix, by share of sessions: implementation 75% to 25%, review 25% to 75%" in done.err


def test_repos_are_kept_apart_and_so_are_their_warnings(tmp_path, compare):
    for day in (0, 1):
        plain(tmp_path, day, day).reply().save()
    plain(tmp_path, 2, cwd="/srv/site").reply().save()
    plain(tmp_path, 3, 1, cwd="/srv/site").reply(model=HAIKU).compact().reply(model=HAIKU).save()
    plain(tmp_path, 4, 1, cwd="/srv/lone").reply().save()
    done = compare()
    assert {row["repo"]: row["b"] for row in done.rows.values() if row["headline"]} == {"app": 100, "site": 40}
    assert "In site, the sides differ in models" in done.err
    assert "In site, the sides differ in compactions: 0% of a's sessions compact, and 100% of b's" in done.err
    assert "In app" not in done.err
    assert "Only on side b, so with no rows of their own: interactive in lone" in done.err
    assert "Whether the work was correct is not seen" in done.err


def test_too_little_data_is_no_ground_for_saying_how_much_more(tmp_path, cli):
    for day in (0, 1):
        for at, spend in enumerate((700, 1000, 1300)):
            plain(tmp_path, 10 * day + at, day).reply(input=spend).save()
    said = " ".join(cli("compare", tmp_path, *PERIODS).out.split())
    assert "Too little data to tell" in said and "more session" not in said
    headline = cli("compare", tmp_path, *PERIODS, "--format", "json").out
    assert re.search(r'"more_sessions": ?33\b', headline)  # 2 x 300² x (2.8 / 200)² is 36 a side, and there are 3


def test_sessions_on_one_ticket_are_one_observation(tmp_path, compare):
    for number in range(12):
        plain(tmp_path, number, number % 2, f"Do LIN-{number % 2}.").reply(input=100 + 900 * (number % 2)).save()
    assert compare().rows[HEADLINE]["verdict"] == "too few"


def test_a_marker_counts_only_in_a_prompt(tmp_path, compare):
    marker, long = "[file-pointer v1]", "Some words. " * 50
    Harbour(tmp_path, 1).launch("implementation", prompt=f"{marker}\n- a.py", input=10).save()
    Harbour(tmp_path, 2).launch("implementation", prompt=long + marker, input=30).save()
    Harbour(tmp_path, 3).launch("implementation").read_file("pointer.js", marker).bash(f"echo '{marker}'").save()
    Harbour(tmp_path, 4).launch("review").save()
    rows = compare("--marker", marker).rows
    row = next(iter(rows.values()))
    assert (row["sessions_a"], row["sessions_b"], row["a"], row["b"]) == (1, 2, 300, 20)
    assert {row["role"] for row in rows.values()} == {"implementation"}


def test_a_marker_deep_in_a_prompt_is_unknown_once_the_transcript_is_gone(tmp_path, compare):
    plain(tmp_path, 1, prompt="Short.").reply().save()
    plain(tmp_path, 2, prompt="é «v2»").reply().save()
    deep = plain(tmp_path, 3, prompt="Some words. " * 50 + "é «v2»").reply().save()
    assert compare("--marker", "«v2»").rows[HEADLINE]["sessions_b"] == 2
    deep.path.unlink()
    done = compare("--marker", "«v2»")
    assert (done.rows[HEADLINE]["sessions_a"], done.rows[HEADLINE]["sessions_b"]) == (1, 1)
    assert "transcripts are gone and may have held the marker: 1" in done.err


def test_sessions_from_before_a_pilot_are_pointed_out(tmp_path, compare):
    for number in (1, 2):
        plain(tmp_path, number).reply().save()
    plain(tmp_path, 3, 1, "[v2] Go.").reply().save()
    assert "add --since 2026-09-11T09:00" in compare("--marker", "[v2]").err


@pytest.mark.parametrize("measure", ["units", "tokens", "cost"])
def test_an_empty_side_is_named(five_a_side, compare, measure):
    done = compare("--marker", "never said", "--measure", measure)
    assert json.loads(done.out) == []
    assert "Side b (with never said) has no sessions" in done.err


def test_unpriced_sessions_are_not_counted_as_free(five_a_side, tmp_path, compare):
    plain(tmp_path, 99, 1).reply(model="claude-unheard-of").save()
    done = compare(*PERIODS, "--measure", "cost")
    assert done.rows[HEADLINE]["change_pct"] == pytest.approx(-30)
    assert "Some turns have no price" in done.err


@pytest.mark.parametrize(
    ("args", "status", "message"),
    [
        ((), 2, "Give both --a SIDE and --b SIDE"),
        (("--a", "7d.."), 2, "Give both"),
        (("--a", "7d..", "--b", "1d..", "--marker", "x"), 2, "or else --marker"),
        (("--marker", " "), 2, "--marker is empty"),
        (("--a", "1d..7d", "--b", "1d.."), 2, "1d is not before 7d"),
        (("--a", "soon..", "--b", "1d.."), 2, "--a: cannot read 'soon'"),
        (("--a", "2026-09-10", "--b", "1d.."), 2, "A period is FROM..TO"),
        (("--a", "../nowhere", "--b", "1d.."), 1, "nowhere: no such file or folder"),
    ],
)
def test_mistakes_are_named(cli, args, status, message):
    done = cli("compare", *args)
    assert done.status == status
    assert message in done.err


@pytest.mark.parametrize(("form", "start"), [("csv", "key,repo,role,figure"), ("md", "| key | repo |")])
def test_other_formats(five_a_side, cli, tmp_path, form, start):
    assert cli("compare", tmp_path, *PERIODS, "--format", form).out.startswith(start)


@pytest.mark.parametrize(
    ("sides", "key", "sessions"),
    [
        ("--a 48h..24h --b 24h..", "quay/mayor/tokens_per_delivered", (2, 2)),
        ("--a baseline --b indexed", "tidewatch/interactive/spend_per_session", (7, 6)),
    ],
)
def test_the_demo_has_periods_and_folders(cli, sides, key, sessions):
    row = cli("compare", "--demo", *sides.split(), "--format", "json").rows[key]
    assert (row["sessions_a"], row["sessions_b"]) == sessions


@pytest.mark.parametrize("width", [80, 160])
def test_the_demo_fits_the_terminal_with_its_intervals_drawn(cli, monkeypatch, width):
    monkeypatch.setattr("harbour_tui.cli.commands.compare.terminal_width", lambda: width)
    out = cli("compare", "--demo").out
    assert max(map(cell_len, out.splitlines())) <= width
    assert "━●━ │" in next(line for line in out.splitlines() if line.startswith("calls to get started"))


@pytest.mark.parametrize(
    ("a", "b", "row"),
    [
        (f"model={SONNET}", f" Model = {HAIKU}", "app/interactive"),
        ("person=user-a", "person=USER-B", "app/interactive"),
        ("day=2026-09-10", "day=2026-09-11", "app/interactive"),
        ("repo=app", "repo=shop", "app / shop/interactive"),
    ],
)
def test_a_side_may_be_a_row_of_any_group(tmp_path, compare, a, b, row):
    repo = "shop" if "shop" in b else "app"
    for at in range(5):
        plain(tmp_path, at, cwd="/home/user-a/app").edit("a.py", input=9000, model=SONNET).save()
        plain(tmp_path, 10 + at, 1, cwd=f"/home/user-b/{repo}").edit("a.py", input=6000, model=HAIKU).save()
    startup = compare("--a", a, "--b", b).rows[f"{row}/startup"]
    assert (startup["sessions_a"], startup["sessions_b"], startup["difference"]) == (5, 5, pytest.approx(-3000))


@pytest.mark.parametrize(
    ("side", "more", "told"),
    [
        ("colour=red", (), "colour is no group"),
        ("person=", (), "has no value"),
        ("role=review", ("--role", "interactive"), "outside the filter"),
        ("model=opus", (), "No session matches --model opus"),
    ],
)
def test_a_mistake_in_a_group_is_named(five_a_side, compare, side, more, told):
    assert told in compare("--a", side, "--b", "2026-09-11..", *more).err
