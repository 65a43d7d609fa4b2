import re

import pytest

from harbour_tui.engine.live import watcher
from harbour_tui.reports.doctor.redaction import Redactor
from tests.transcript import HAIKU, OPUS, Harbour, Transcript


@pytest.fixture
def doctor(cli, tmp_path):
    """Its output on one line, so that a test does not depend on where it wraps."""

    def run(*args, paths=(tmp_path,)):
        outcome = cli("doctor", *paths, *args)
        assert (outcome.status, outcome.err) == (0, "")
        return " ".join(outcome.out.split())

    return run


def test_lines_become_turns_step_by_step(tmp_path, doctor):
    t = Transcript(tmp_path).say("Go").reply(output=10).read_file("a.py")
    t.lines.insert(1, t.lines[1] | {"uuid": "an earlier line of the same response"})
    fork = Transcript(tmp_path, 2, start=t.save().now)
    fork.lines = t.lines[:2]
    advice = {"type": "advisor_message", "model": HAIKU, "input_tokens": 7}
    fork.wait(days=1).reply().lines[-1]["message"]["usage"]["iterations"] = [advice]
    fork.save()
    out = doctor("--since", "2026-09-11")
    assert (
        "lines in the files 8 - prompts, results and other lines 3 = lines with a usage 5 530 "
        "- further lines of one response 1 110 = responses 4 420 - copies in forks and other files 1 110 "
        "+ advisor calls, inside a line 1 7 = turns 4 317 - outside your filters 2 210 = turns selected 2 107"
    ) in out
    assert f"{fork.path.name}: 1" in out
    assert "Adding up lines gives 1.26x" in out


def test_turns_that_only_the_store_or_an_export_has(tmp_path, tmp_path_factory, cli, doctor):
    elsewhere, export = tmp_path_factory.mktemp("elsewhere"), tmp_path_factory.mktemp("export")
    Transcript(elsewhere, 9).say("Go").reply(input=5).save()
    assert cli("export", export, elsewhere).status == 0
    gone, cut = Transcript(tmp_path, 1).say("Go").reply().save(), Transcript(tmp_path, 2).reply().reply(input=30).save()
    assert "only in the store" not in doctor()
    gone.path.unlink()
    cut.path.write_bytes(cut.path.read_bytes().splitlines(True)[0])
    assert "files 0 0 + now only in the store 2 130 + from exports 1 5 = turns 4 235" in doctor(export)
    assert "= turns 1 100" in doctor("--no-store")


def test_subagents_without_their_parent_are_still_on_disk(tmp_path, doctor):
    Transcript(tmp_path, agent="a").reply().save()
    assert "= responses 1 100 - copies in forks and other files 0 0 = turns 1 100" in doctor()


def test_what_it_found_by_fleet_and_version(tmp_path, doctor):
    Harbour(tmp_path, 99).launch("plan").save().subagent("a").reply(stop=None).save()
    for number in range(1, 14):
        t = Transcript(tmp_path, number).reply()
        t.lines[0]["version"] = f"2.1.{number}"
        t.save()
    out = doctor()
    assert "plain 13 13 0 harbour 1 2 1" in out
    assert "up to 2.1.3 3 3 0 2.1.4 1 1 0" in out
    assert "2.1.13 1 1 0 2.1.200 1 2 1" in out
    assert "Unfinished: 1 of 15 turns" in out
    assert "up to" not in doctor("--all")


def test_what_is_left_out_is_named(tmp_path, doctor):
    t = Transcript(tmp_path).say("Go").reply().line(type="brand-new").save()
    t.path.write_bytes(t.path.read_bytes() + b"oops\n" * 25 + b'{"half')
    (tmp_path / "noise.jsonl").write_text("noise\n")
    (tmp_path / "other.jsonl").write_text('{"type": "private-event"}\n')
    out = doctor()
    assert "Skipped 25 bad lines. The rest of each file counts. Its session comes to $0.001." in out
    assert f"{t.path.name}:4: not JSON" in out
    assert "and 13 more, which --all lists" in out
    assert "noise.jsonl: it is not JSON" in out
    assert re.search(rf"half written[^:]*: \S+{t.path.name}", out)
    assert re.search(r"another program's: \S+other.jsonl", out)
    assert "by type: brand-new 1." in out
    assert f"{t.path.name}:23: not JSON" in doctor("--all")
    assert "5 later lines too" in doctor("--all")


def test_the_settings_it_suggests_price_every_turn(tmp_path, cli, doctor):
    t = Transcript(tmp_path).say("Go").reply(model='acme/"big".1').reply(model=HAIKU)
    t.lines[-1]["message"]["usage"]["speed"] = "fast"
    t.save()
    out = cli("doctor", tmp_path).out
    assert "No price for 2 turns" in out
    lines = re.findall(r"^ {6}(\[.*\]|.* = .*)$", out, re.MULTILINE)
    (tmp_path / "settings.toml").write_text("\n".join(lines).replace("PRICE", "10000"))
    out = doctor("--config", tmp_path / "settings.toml")
    assert "$2.00" in out
    assert "!" not in out


def test_the_agent_s_own_total_is_compared_by_model_and_never_added(tmp_path, doctor):
    own = {f"{OPUS}[1m]": {"costUSD": 0.5}, f"{HAIKU}-20251001": {"costUSD": 0.055}}
    Transcript(tmp_path).reply(input=100_000).line(type="cost-state", modelUsage=own).save()
    Transcript(tmp_path, 2).reply(input=200_000).save()
    out = doctor()
    assert "own total is $0.5550 against our $0.5000, in the 1 session where it wrote one." in out
    assert f"The largest gap is on {HAIKU}." in out
    assert f"{HAIKU} $0.0550 $0.0000 $0.0550 {OPUS} $0.5000 $0.5000 $0.0000" in out
    assert "= our total $1.5000" in out


def test_impossible_dates_are_named(tmp_path, doctor):
    t = Transcript(tmp_path).say("Go").reply(input=100_000).reply(input=100_000)
    t.lines[1]["timestamp"], t.lines[2]["timestamp"] = "1970-01-01T00:00:00Z", "9999-12-31T00:00:00Z"
    t.save()
    assert re.search(rf"1970 or 9999, is on 2 lines.*session comes to \$1.00. \S+{t.path.name}: 2 lines", doctor())


def test_the_aliases_it_suggests_join_the_repos_that_share_paths(tmp_path, cli, doctor):
    sources = [f"src/{name}.py" for name in "abcdef"]
    common = ["README.md", "package.json", "Makefile"]
    for number, (repo, paths) in enumerate(
        [("shop", sources + common), ("shop2", sources[:4]), ("old", sources[:3]), ("blog", common)]
    ):
        t = Transcript(tmp_path, number, f"/srv/{repo}").say("Go")
        for path in paths:
            t.read_file(path)
        t.save()
    lines = re.findall(r"^ {6}(\[.*\]|.* = .*)$", cli("doctor", tmp_path).out, re.MULTILINE)
    assert lines == ["[aliases]", '"old" = "shop"  # 3 of its 3 paths', '"shop2" = "shop"  # 4 of its 4 paths']
    (tmp_path / "settings.toml").write_text("\n".join(lines))
    out = doctor("--config", tmp_path / "settings.toml")
    assert "[aliases]" not in out and "No checkout for 2 repos" in out


def test_it_is_safe_to_paste(scratch_home, monkeypatch, doctor):
    home = scratch_home / "jane.doe"
    for name in ("HOME", "USERPROFILE", "XDG_DATA_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(home))
    secret = "ghp_" + "Zq7" * 12
    for number, (folder, cwd) in enumerate([("-Users-jane-doe-app", "/Users/jane.doe"), ("-home-bob", "/home/bob")]):
        t = Transcript(home / "projects" / folder, number, cwd).say("A private plan").bash("cat private.txt", "private")
        t.line(type=f"\x1b[31m{secret}").reply(model="arn:aws:bedrock:eu:123456789012:profile/x").save()
        t.path.write_bytes(t.path.read_bytes() + b"a private line\n")
    out = doctor(paths=[home / "projects"])
    assert "-Users-USER-app" in out
    assert re.findall("jane|doe\\b|bob|private|Zq7|123456789012|\x1b", out) == []


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("/home/al b/x.jsonl:3: not JSON", "/home/USER/x.jsonl:3: not JSON"),
        ("C:\\Users\\Zoë\\.claude\\C--Users-Zo--app", "C:\\Users\\USER\\.claude\\C--Users-USER--app"),
        ("/srv/claude/.claude/x", "/srv/USER/.claude/x"),
    ],
)
def test_other_peoples_homes_are_hidden_too(text, shown):
    assert Redactor(["/home/claude/app"])(text) == shown


def test_with_nothing_there_it_says_where_it_looked_and_what_to_do(doctor):
    out = doctor(paths=[])
    assert re.search(r"~.claude.projects: does not exist", out)
    assert "try --demo" in out


def test_checkouts_store_and_watcher(tmp_path, monkeypatch, doctor):
    Transcript(tmp_path).say("Go").read_file("a.py").save()
    out = doctor("--checkout", f"app={tmp_path}")
    assert "git cannot read" in out
    assert re.search(r"No checkout for 1 repo.* app ✓ Store: 1 transcript, .* ✓ Watcher", out)
    monkeypatch.setattr(watcher, "why_no_file_events", lambda roots: "No watches are left.")
    assert "Store: not used in this run. ! Watcher: No watches are left." in doctor("--no-store")


def test_it_fits_80_columns(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    out = cli("doctor", "--demo").out
    assert "the synthetic samples" in out
    assert max(map(len, out.splitlines())) <= 80
