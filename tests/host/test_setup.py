import json
import os
import subprocess

import pytest

from harbour_tui.host.setup import what_is_gone
from harbour_tui.host.shell import windows_shell

THEIRS = {
    "model": "opus",
    "env": {"NAME": "Zoë"},
    "statusLine": {"type": "command", "command": "jq -r '.model.id' | sed \"s/x/$HOME/\"", "padding": 1},
    "hooks": {"SessionEnd": [{"hooks": [{"type": "command", "command": "say bye"}]}], "Stop": []},
}


@pytest.fixture
def file(scratch_home):
    (scratch_home / "claude").mkdir()
    return scratch_home / "claude" / "settings.json"


@pytest.fixture
def setup(cli):
    return lambda *args: cli("setup", "claude-code", *args)


def test_it_only_shows_the_change_until_told(setup, file, cli):
    assert "SessionEnd" in setup().out and not file.exists()
    assert "Not set up in Claude Code" in cli("doctor").out
    setup("--apply")
    assert "Both are set up" in cli("doctor").out
    setup("--undo")
    assert json.loads(file.read_text()) == {}


def test_the_change_shows_no_key(setup, file):
    file.write_text(json.dumps({"env": {"KEY": "sk-abcdefghijklmnop"}, "apiKeyHelper": "echo sk-abcdefghijklmnop"}))
    shown = setup().out
    assert "statusLine" in shown and "abcdefgh" not in shown


def test_undo_gives_back_the_very_file_and_twice_is_harmless(setup, file):
    file.write_bytes(before := (json.dumps(THEIRS, indent=4, ensure_ascii=False) + "\n").replace("\n", "\r\n").encode())
    setup("--apply")
    applied = file.read_bytes()
    assert "--wrap" in json.loads(applied)["statusLine"]["command"]
    assert "already set up" in setup("--apply").out and file.read_bytes() == applied
    for _ in range(2):
        assert setup("--undo").status == 0 and file.read_bytes() == before


def test_undo_keeps_what_was_added_since(setup, file):
    setup("--apply")
    values = json.loads(file.read_text())
    values["hooks"]["SessionEnd"][0]["hooks"].append(own := {"type": "command", "command": "harbour-tui export x"})
    values["statusLine"]["command"] = "harbour-tui statusline | cut -c1-40"
    file.write_text(json.dumps(values))
    setup("--undo")
    assert json.loads(file.read_text()) == values | {"hooks": {"SessionEnd": [{"hooks": [own]}]}}


def test_an_installation_that_has_moved_is_mended_and_not_wrapped(setup, file):
    file.write_text(json.dumps({"statusLine": {"type": "command", "command": "/old/harbour-tui statusline --wrap a"}}))
    setup("--apply")
    command = json.loads(file.read_text())["statusLine"]["command"]
    assert "/old/" not in command and command.endswith(" statusline --wrap a || eval a")


@pytest.mark.skipif(os.name == "nt", reason="links and modes")
def test_a_link_stays_a_link_and_the_mode_stays(setup, file, tmp_path):
    (real := tmp_path / "dotfile.json").write_text("\ufeff{}", encoding="utf-8")
    real.chmod(0o640)
    file.symlink_to(real)
    setup("--apply")
    assert file.is_symlink() and "hooks" in json.loads(real.read_text()) and real.stat().st_mode & 0o777 == 0o640
    assert os.listdir(tmp_path) == [real.name]


@pytest.mark.parametrize("text", ['{"a": 1,}', "[]", '{"hooks": []}', '{"a": 1, "a": 2}', '{"statusLine": "x"}'])
def test_a_file_that_cannot_be_used_is_named_and_left_alone(setup, file, text):
    file.write_text(text)
    outcome = setup("--apply")
    assert outcome.status == 1 and str(file) in outcome.err and file.read_text() == text


def test_only_the_first_run_says_that_it_is_not_set_up(cli, file, monkeypatch):
    from tests.transcript import Transcript

    Transcript(file.parent / "projects").reply().save()
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    assert ["setup claude-code" in cli("report", "usage").err for _ in range(2)] == [True, False]


@pytest.mark.skipif(os.name == "nt", reason="a shell script")
def test_a_moved_installation_is_named_and_the_users_line_outlives_it(setup, file, cli, tmp_path, monkeypatch):
    (script := tmp_path / "it's here" / "harbour-tui").parent.mkdir()
    script.write_text("#!/bin/sh\necho ours\n")
    script.chmod(0o755)
    monkeypatch.setattr("harbour_tui.host.setup._launcher", lambda: [str(script)])
    file.write_text(json.dumps({"statusLine": {"type": "command", "command": "sed 's/a/b/' | cat # mine"}}))
    setup("--apply")
    command = json.loads(file.read_text())["statusLine"]["command"]

    def shown():
        return subprocess.run(command, shell=True, input=b"a\n", capture_output=True).stdout

    assert (shown(), what_is_gone()) == (b"ours\n", None)
    script.write_text("#!/gone/python\n")
    assert "cannot start" in what_is_gone()
    script.unlink()
    assert shown() == b"b\n" and f"{script} is gone" in what_is_gone()
    assert "cannot run" in cli("doctor").out


@pytest.mark.parametrize("launcher", ["/old/harbour-tui", "'/o ld/python' -P -m harbour_tui"])
def test_an_earlier_releases_entries_are_mended_and_undone(setup, file, launcher):
    line = {"type": "command", "command": f"{launcher} statusline --wrap 'a | b'"}
    hooks = {"SessionEnd": [{"hooks": [{"type": "command", "command": f"{launcher} hook"}]}]}
    for first in ("--undo", "--apply"):
        file.write_text(json.dumps({"statusLine": line, "hooks": hooks}))
        assert "status line and the hook" in what_is_gone()
        assert (setup(first).status, what_is_gone(), setup("--undo").status) == (0, None, 0)
        assert json.loads(file.read_text()) == {"statusLine": {"type": "command", "command": "a | b"}}


@pytest.mark.parametrize("edit", [" | cut -c1-40", " --wrap a|rev", " --wrap a || eval b", ";date"])
def test_an_edited_line_is_left_alone_and_named(setup, file, edit):
    file.write_text(before := json.dumps({"statusLine": {"command": f"/old/harbour-tui statusline{edit}"}}))
    outcome = setup("--undo")
    assert (outcome.status, outcome.out, edit in outcome.err, file.read_text()) == (1, "", True, before)
    assert "Correct the path" in what_is_gone()


def test_a_file_with_an_invalid_byte_is_left_alone_and_named(setup, file):
    file.write_bytes(before := '{"a": "Zoë",\n"b": "'.encode() + b'\xe9"}')
    outcome = setup("--apply")
    assert (outcome.status, "line 2" in outcome.err, file.read_bytes()) == (1, True, before)


def test_on_windows_the_shell_is_gits_bash_or_else_powershell(tmp_path, monkeypatch):
    for name in ("bash.exe", "bin/bash.exe", "cmd/git.exe", "System32/bash.exe", "Git/cmd/git.exe", "Git/bin/bash.exe"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch(0o755)
    monkeypatch.chdir(tmp_path)
    path = [".", "cmd", str(tmp_path / "System32")]
    assert windows_shell({"PATH": os.pathsep.join(path)}).endswith("powershell.exe")
    path.append(str(tmp_path / "Git/cmd"))
    assert windows_shell({"PATH": os.pathsep.join(path)}) == str(tmp_path / "Git/bin/bash.exe")
