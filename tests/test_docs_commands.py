"""Every `harbour-tui` command and Python example in the manual is run, and must have an answer.

They run in a scratch home that has all that they name, with the clock stopped at the end of the samples' story.
"""

import asyncio
import gc
import io
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import nullcontext
from datetime import UTC, datetime
from functools import partialmethod
from pathlib import Path

import pytest

from harbour_tui.cli.commands import dashboard
from harbour_tui.cli.main import all_commands
from harbour_tui.cli.process.log import silence_log
from harbour_tui.engine.demo import samples_folder
from harbour_tui.host.trial import Trial
from harbour_tui.reports.catalogue import REPORTS
from harbour_tui.settings.locations import default_store_path
from harbour_tui.store.trials import Trials
from harbour_tui.ui.app import Dashboard
from harbour_tui.ui.screenshot import as_text, settle
from tests.checkout import Checkout
from tests.codex import Rollout
from tests.test_docs import PAGES, ROOT, text
from tests.transcript import PROXY, Transcript, in_shop

NOW = "2026-11-24T16:00"
BLOCK = re.compile(r"^ *```(\w*)\n(?s:(.*?))^ *```|^( {4}.*)", re.MULTILINE)
COMMAND = re.compile(r"(?:^|\$ |\$\(|\.venv/bin/)((?:_\w+=\w+ )?harbour-tui(?: [^|\\]*)?)(?:\)\"|\\?\|.*)?$")


def commands_in(page):
    """In code blocks, prose and tables, also as `report NAME --option`. A synopsis or a bare name is no command."""
    lines = [line.strip() for _, *code in BLOCK.findall(text(page)) for line in "".join(code).splitlines()]
    for span in re.findall(r"`([^`]+)`", BLOCK.sub("", text(page))):
        words = span.split()
        is_short_form = len(words) > 2 and words[0] == "report" and words[1] in REPORTS
        lines.append(" ".join(["harbour-tui"] * is_short_form + words))
    found = (COMMAND.search(line) for line in lines if "[PATH...]" not in line)
    return [tuple(shlex.split(match[1], comments=True)) for match in found if match]


COMMANDS = sorted({words for page in PAGES for words in commands_in(page)})
EXAMPLES = {page.name: code for page in PAGES for kind, code, _ in BLOCK.findall(text(page)) if kind == "python"}


def add_what_the_samples_lack(projects):
    def on(month, day):
        return datetime(2026, month, day, 9, tzinfo=UTC)

    Transcript(projects / "-home-me-client-work", 1, start=on(6, 1)).say("Go.").reply().save()
    for day in range(10, 22):  # a start-up that shrinks on the 16th
        session = Transcript(projects / "app", day, "/home/user-a/app", start=on(11, day))
        session.say("Go.").edit("a.py", write=40_000 if day < 16 else 25_000).save()
    limit = {"used_percent": 4, "window_minutes": 300, "resets_in_seconds": 3600}
    Rollout(projects / "codex", 2, on(11, 22)).say("Go.").used(limits={"primary": limit}).save()
    family = json.dumps({"parent": None, "children": [{"identifier": "LIN-2"}, {"identifier": "LIN-3"}]})
    for number in (1, 2, 3):
        session = in_shop(projects / "shop", 30 + number, f"LIN-{number}", start=on(11, 22)).launch("plan")
        session.bash(f"curl -s {PROXY}/issues/LIN-{number}", family if number == 1 else "{}").save()


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Made once, for each test to link to."""
    folder = tmp_path_factory.mktemp("manual")
    add_what_the_samples_lack(shutil.copytree(samples_folder() / "projects", folder / "projects"))
    checkout = Checkout(folder / "tidewatch")
    checkout.commit({"lib/alerts.js": "function loadQuota() {}\n"}, "TIDE-41 Load the quota")
    checkout.git("update-ref", "refs/remotes/origin/main", "HEAD")
    return folder


@pytest.fixture
def home(files, scratch_home, monkeypatch):
    benchmark = samples_folder() / "benchmark"
    links = {
        ".claude/projects": files / "projects",
        "transcripts": files / "projects",
        "work/tests/transcripts": files / "projects",
        "work/runs/plain": benchmark / "baseline",
        "work/runs/indexed": benchmark / "indexed",
        "work/ground_truth.json": benchmark / "ground_truth.json",
    }
    for name, target in links.items():
        (scratch_home / name).parent.mkdir(parents=True, exist_ok=True)
        (scratch_home / name).symlink_to(target)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(scratch_home / ".claude"))
    monkeypatch.chdir(scratch_home / "work")
    return scratch_home


@pytest.fixture
def no_terminal_needed(monkeypatch):
    """The dashboard prints its screen once it has read everything, and is then quit."""

    async def look(pilot):
        async with asyncio.timeout(60):
            while not pilot.app.view or pilot.app.view.snapshot.progress:
                await asyncio.sleep(0.02)
            await settle(pilot.app, pilot)
        screens.append(as_text(pilot.app))
        await pilot.press("q")

    screens = []
    monkeypatch.setattr(Dashboard, "run", partialmethod(Dashboard.run, headless=True, auto_pilot=look))
    monkeypatch.setattr(dashboard, "has_terminal", lambda: True)
    monkeypatch.setattr(dashboard, "drawing_on_stdout", lambda: nullcontext(lambda: True))
    monkeypatch.setattr(dashboard, "_prepare_process", lambda: None)
    monkeypatch.setattr(gc, "freeze", lambda: None)
    return screens


class Agreeing(io.StringIO):
    def isatty(self):
        return True


def prepare(line, cli, files, home, monkeypatch):
    """Does what the reader would have done before this command."""
    for name in ("exports", "team/harbour"):
        if re.search(f"~/{name}( |$)", line):
            assert cli("export", home / name / "laptop", "--source", "laptop").status == 0
    if " forget " in line:
        assert cli("report", "usage").status == 0
        monkeypatch.setattr("sys.stdin", Agreeing("y\n"))
    else:  # the others share a store, which saves each from reading the transcripts
        monkeypatch.setenv("XDG_DATA_HOME", str(files / "data"))
    if "trial" in line:  # each has trials of its own
        monkeypatch.setenv("XDG_DATA_HOME", str(home / "data"))
        Path("habits.md").write_text("Run the checks in one command.")
        if " start " not in line:
            Trials(default_store_path()).start(Trial("pointers", datetime(2026, 11, 1, tzinfo=UTC), 20))
    if line.endswith("--undo"):
        assert cli("setup", "claude-code", "--apply").status == 0
    if " lookup " in line:
        monkeypatch.chdir(files / "tidewatch")
    if "--issues" in line:
        subprocess.run([sys.executable, ROOT / "tests" / "tools" / "make_issues.py", home], check=True)
        for name in ("issues.json", "prs.json"):
            shutil.move(home / name, home / "larder")
        monkeypatch.chdir(home / "larder")


def test_commands_are_found_wherever_they_are_set_as_code(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "harbour-tui reads. `harbour-tui\ndoctor`, `report usage -v`, `report usage`, `harbour-tui sql [PATH...]`\n\n"
        '| `_A=b harbour-tui \\| source` | `eval "$(_A=c harbour-tui)"` | `~/.config/harbour-tui` |\n\n'
        "```sh\nmake && .venv/bin/harbour-tui  # all\n```\n\n    $ harbour-tui sql 'a b'\n"
    )
    assert [" ".join(words).replace("harbour-tui", "*") for words in commands_in(page)] == [
        *("*", "* sql a b"),
        *("* doctor", "* report usage -v", "_A=b *", "_A=c *"),
    ]


@pytest.mark.parametrize("words", COMMANDS, ids=" ".join)
def test_a_command_has_an_answer(words, cli, files, home, no_terminal_needed, monkeypatch):
    prepare(" ".join(words), cli, files, home, monkeypatch)
    at = words.index("harbour-tui")
    for setting in words[:at]:
        monkeypatch.setenv(*setting.split("="))
    args = [os.path.expanduser(word) for word in words[at + 1 :] if not word.startswith("2>")]
    command = all_commands().get(args[0] if args else "", dashboard.dashboard)
    if any("--now" in param.opts for param in command.params):
        args += ["--now", NOW]
    outcome = cli(*args)
    silence_log()  # or -v would outlast the test
    assert outcome.status == 0, outcome.err
    if no_terminal_needed:
        assert re.search(r"(?s)list price.*\$\d+\.\d\d", no_terminal_needed[0])
    elif "-o" in args:
        assert "<svg" in text(Path(args[args.index("-o") + 1]))
    else:
        assert outcome.out.strip(), outcome.err
        assert not re.search("nothing was forgotten|nothing of ours|No sessions", outcome.out)
    for page in PAGES:  # where the manual shows what it prints
        if shown := re.search(rf"\$ {re.escape(' '.join(words))}\n((?: {{4}}.*\n)+)", text(page)):
            assert shown[1].split() == outcome.out.split()


def test_the_python_examples_are_the_two_below():
    assert EXAMPLES.keys() == {"README.md", "store.md"}
    assert sum(text(page).count("```python") for page in PAGES) == 2


def test_the_snapshot_test_passes_from_another_folder_and_home(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))

    def run_the_example(name, snapshot, settings):
        folder = tmp_path / name
        shutil.copytree(samples_folder() / "projects", folder / "transcripts")
        (folder / "harbour-tui").mkdir()
        (folder / "harbour-tui" / "settings.toml").write_text(settings)
        for variable in ("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"):
            monkeypatch.setenv(variable, str(folder))
        monkeypatch.chdir(folder)
        example = {"__file__": str(folder / "test_screens.py")}
        exec(EXAMPLES["README.md"], example)
        example["test_spend"](snapshot)

    class Recorder:
        def __eq__(self, screen):
            self.screen = screen
            return True

    run_the_example("mine", recorded := Recorder(), "")
    assert "autopilot" in recorded.screen
    run_the_example("theirs", recorded.screen, '[people]\nautopilot = "Robot"')


def test_the_exports_example_sums_the_cost_by_role(cli, home, capsys):
    assert cli("export", "laptop", "--demo").status == 0
    exec(EXAMPLES["store.md"], {})
    assert re.search(r"role +┆ cost", capsys.readouterr().out)
