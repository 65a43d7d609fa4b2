"""The alerts that span sessions or outlive one, as `report alerts` gives them."""

from datetime import timedelta

import polars as pl
import pytest

from harbour_tui.agents.claude_code.host.tail import read_transcript_end
from harbour_tui.host.alert import _failing
from harbour_tui.settings.model import AlertLimits
from tests.host.given import write_settings
from tests.transcript import START, Harbour, Transcript

REFUSED = "Exit code 1\nError: connect ECONNREFUSED 10.0.0.{0}:5432 in /srv/app{0}/db.js"


@pytest.fixture
def alerts(report):
    """The rows at some time after the last line of these sessions."""

    def run(*sessions, seconds=1):
        now = max(session.save().now for session in sessions) + timedelta(seconds=seconds)
        return list(report("alerts", "--no-store", "--now", now.isoformat()).values())

    return run


@pytest.fixture
def begin(tmp_path):
    return lambda number=1, **rest: Transcript(tmp_path, number, **rest).say("Go.")


def texts(rows):
    return [row["text"] for row in rows]


def fail(session, times, command="npm test"):
    for _ in range(times):
        session.bash(command, "Exit code 1\n2 failed", error=True)
    return session


class TestGaveUp:
    def test_holds_for_an_hour_after_the_reply(self, begin, alerts):
        session = fail(begin(), 2).bash("npm test 2>&1 | tail", "2 failed").reply()
        (row,) = alerts(session, seconds=3000)
        assert (row["kind"], row["sessions"], row["cost"]) == ("gave-up", [session.id], pytest.approx(0.0015))
        assert row["text"].startswith("gave up: npm test failed 3 times")
        assert alerts(session, seconds=3600) == []

    @pytest.mark.parametrize(
        "then",
        [
            lambda s: s.bash("npm test", "9 passed").reply(),
            lambda s: s.bash("npm test -- tides", "1 passed").reply(),
            lambda s: s.edit("a.js").reply(),
            lambda s: s.reply().say("Leave it.").reply(),
            lambda s: s.say("[Request interrupted by user]"),
        ],
        ids=["passed", "passed in part", "edited", "went on", "interrupted"],
    )
    def test_is_silent_once_that_is_in_doubt(self, begin, alerts, then):
        assert alerts(then(fail(begin(), 3)), seconds=300) == []

    def test_one_failure_is_enough_only_where_no_person_reads_the_reply(self, tmp_path, begin, alerts):
        worker = fail(Harbour(tmp_path, 2).launch("implement").edit("a.js"), 1).reply()
        (row,) = alerts(fail(begin().edit("b.js"), 1).reply(), worker, seconds=300)
        assert row["sessions"] == [worker.id]

    def test_can_be_turned_off(self, begin, alerts):
        write_settings('[alerts]\noff = ["gave-up", "collision", "duplicate", "shared-error"]')
        assert alerts(fail(begin(), 3).reply()) == []


@pytest.mark.parametrize(
    ("command", "outputs", "edits", "expected"),
    [
        ("sh migrate.sh | cat", ["locked"] * 3, False, ["same output 3 times running"]),
        ("sh migrate.sh | cat", ["locked"] * 3, True, []),
        ("sh migrate.sh | cat", ["row 1", "row 2", "row 3"], False, []),
        ("npm test | tail", ["2 failed"] * 3, True, ["failed 3 times running"]),
        ("npm test | tail", ["9 passed"] * 3, False, []),
        ("go build | head", [""] * 3, False, []),
        ("gh pr checks | cat", ["pending"] * 3, False, []),
        ("sleep 9; sh probe.sh | cat", ["not yet"] * 3, False, []),
    ],
)
def test_a_loop_behind_a_pipe_is_the_same_on_the_status_line(begin, alerts, command, outputs, edits, expected):
    session = begin()
    for output in outputs:
        (session.edit("a.js") if edits else session).bash(command, output)
    assert [text.partition(",")[0] for text in texts(alerts(session))] == expected
    shown = _failing(read_transcript_end(str(session.path)).attempts, AlertLimits())
    assert [text.partition(":")[0] for text in shown] == expected


class TestCollision:
    def test_is_one_alert_for_all_their_files(self, begin, alerts):
        one, other = (begin(number).edit("a.js").edit("b.js") for number in (1, 2))
        (row,) = alerts(one, other)
        assert (row["text"], row["sessions"]) == ("2 sessions are editing b.js and 1 more", [one.id, other.id])

    def test_sees_a_shells_edit_whatever_branch_was_last_noted(self, begin, alerts):
        one = begin(1, cwd="/home/ana/app").edit("a.js")
        other = begin(2, cwd="/home/ana/app", branch="old").bash("sed -i s/a/b/ a.js")
        assert texts(alerts(one, other)) == ["2 sessions are editing a.js"]

    def test_worktrees_failed_edits_and_successors_are_none(self, begin, alerts):
        first = begin(1).edit("a.js").reply().wait(seconds=10).say("[Request interrupted by user]")
        successor = begin(2, start=first.now - timedelta(seconds=2)).edit("a.js")
        apart = begin(3, cwd="/srv/app/.worktrees/fix").edit("a.js")
        assert alerts(first, successor, apart, begin(4).edit("a.js", error=True)) == []


class TestDuplicate:
    def test_costs_what_the_second_has_spent(self, tmp_path, alerts):
        one, other = (Harbour(tmp_path, number).launch("review") for number in (1, 2))
        rest = Harbour(tmp_path, 3).launch("plan"), Harbour(tmp_path, 4, "LIN-2").launch("review")
        (row,) = alerts(one, other, *rest)
        assert (row["kind"], row["sessions"], row["cost"]) == ("duplicate", [one.id, other.id], pytest.approx(0.0005))

    def test_a_second_round_is_none(self, tmp_path, alerts):
        first = Harbour(tmp_path, 1).launch("review").reply()
        assert alerts(first, Harbour(tmp_path, 2, start=first.now).launch("review")) == []


class TestSharedError:
    def test_takes_three_sessions_in_an_hour(self, begin, alerts):
        sessions = [
            begin(n, start=START + timedelta(minutes=20 * n)).bash(f"npm run job{n}", REFUSED.format(n), error=True)
            for n in (1, 2, 3)
        ]
        assert alerts(*sessions[:2]) == []
        (row,) = alerts(*sessions)
        assert (row["sessions"], row["cost"]) == ([each.id for each in sessions], pytest.approx(0.0015))
        assert row["text"].endswith("Error: connect ECONNREFUSED N:N in <path>")
        assert alerts(*sessions, seconds=1500) == []

    def test_refusals_and_different_missing_files_are_none(self, begin, alerts):
        sessions = [
            begin(n)
            .bash("git push", "The user doesn't want to proceed with this tool use.", error=True)
            .read_file(f"{n}.js", "<tool_use_error>File does not exist.</tool_use_error>", error=True)
            for n in (1, 2, 3)
        ]
        assert alerts(*sessions) == []


@pytest.mark.parametrize("form", ["table", "csv", "md"])
def test_every_format_lists_the_sessions(tmp_path, begin, cli, form):
    sessions = [begin(number).edit("a.js").save() for number in (1, 2)]
    printed = cli("report", "alerts", tmp_path, "--now", sessions[0].now.isoformat(), "--format", form).out
    assert " ".join(each.id[:8] if form == "table" else each.id for each in sessions) in printed


@pytest.mark.parametrize(
    ("options", "expected"), [((), ("./load --password •••", "Error: ••• was denied")), (("--no-text",), (None, None))]
)
def test_an_export_has_no_secret_and_without_text_no_signature(root, tmp_path, cli, options, expected):
    session = Transcript(root).say("Go.")
    session.bash("./load --password tide-Table9", "Error: tide-Table9 was denied", error=True).save()
    cli("export", tmp_path / "out", root, *options)
    assert pl.read_parquet(tmp_path / "out/calls.parquet").select("check", "error").row(0) == expected


def test_the_table_leads_with_the_title_and_the_sentence(tmp_path, cli):
    session = Transcript(tmp_path).say("Mend the build").save()
    command = "report", "alerts", tmp_path, "--now", (START + timedelta(minutes=1)).isoformat()
    assert "There is no alert. A session can be blocked" in cli(*command).err
    for _ in range(3):
        session.bash("make", "Exit code 1", error=True).save()
    title, sentence, ids = cli(*command).out.splitlines()
    assert (title, ids) == ("▲ Mend the build", f"  session {session.id[:8]}")
    assert sentence.startswith("  failed 3 times running")
    assert cli(*command, "--format", "csv").out.splitlines()[0] == "key,kind,sessions,text,cost"
