"""A transcript gives the same rows however it was saved, and wherever."""

import gzip
import json
import os
import sys
from datetime import datetime, timedelta, timezone

import pytest
from msgspec.structs import replace

from harbour_tui.agents.registry import AGENTS
from harbour_tui.full_text.sessions import read_call
from harbour_tui.full_text.transcript_file import TranscriptFile
from tests.reading import read, read_folder
from tests.transcript import Transcript


def sample(folder):
    t = Transcript(folder, cwd="/srv/my café").say("Fix ABC-1 → now").read_file("é a.py", "naïve 🌊")
    return t.wait(milliseconds=250).edit("é a.py", output=9).reply()


def figures(facts):
    assert (facts.files[0].skipped_lines, facts.files[0].problem) == (0, None)
    calls = [replace(call, offset=0, result_offset=0) for call in facts.calls]
    return replace(facts.sessions[0], path=""), facts.beats, facts.turns, calls, facts.touches, facts.blocks


SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "bom on every line": lambda text: b"".join(line.encode("utf-8-sig") for line in text.splitlines(True)),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 with no mark": lambda text: text.encode("utf-16-be"),
    "utf-32": lambda text: text.encode("utf-32"),
    "blank lines": lambda text: f"\n{text}".replace("\n", "\n \t\n\n").encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "zeros after a crash": lambda text: text.replace("\n", "\n\0\0\0\0").encode(),
    "sorted keys": lambda text: "\n".join(
        json.dumps(json.loads(x), sort_keys=True) for x in text.splitlines()
    ).encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "gzip of utf-16": lambda text: gzip.compress(text.encode("utf-16")),
}


@pytest.mark.parametrize("way", SAVED)
def test_however_it_was_saved(tmp_path, way):
    t = sample(tmp_path)
    expected = figures(read(t))
    t.path.unlink()
    path = t.path.with_suffix(".jsonl.gz" if "gzip" in way else ".jsonl")
    path.write_bytes(SAVED[way]("".join(json.dumps(line, ensure_ascii=False) + "\n" for line in t.lines)))
    (facts,) = read_folder(tmp_path)
    assert figures(facts) == expected
    call = facts.calls[0]
    assert (
        read_call(
            [TranscriptFile(AGENTS["claude-code"], str(path))], "", call.key, call.offset, call.result_offset
        ).result
        == "naïve 🌊"
    )


SPELLED = {
    "offset": lambda at: at.astimezone(timezone(timedelta(hours=5, minutes=30))).isoformat(),
    "no zone": lambda at: at.replace(tzinfo=None).isoformat(),
    "space": lambda at: f"{at:%Y-%m-%d %H:%M:%S.%f} UTC",
    "nanoseconds": lambda at: f"{at:%Y-%m-%dT%H:%M:%S.%f}000Z",
    "lower case": lambda at: f"{at:%Y-%m-%dt%H:%M:%S.%f}z",
    "slashes": lambda at: f"{at:%Y/%m/%d %H:%M:%S.%f}",
    "seconds": lambda at: at.timestamp(),
    "milliseconds": lambda at: round(at.timestamp() * 1000),
    "milliseconds as text": lambda at: str(round(at.timestamp() * 1000)),
}


@pytest.mark.parametrize("way", SPELLED)
def test_however_its_times_are_spelled(tmp_path, way):
    t = sample(tmp_path / "spelled")
    for line in t.lines:
        line["timestamp"] = SPELLED[way](datetime.fromisoformat(line["timestamp"]))
    assert figures(read(t)) == figures(read(sample(tmp_path / "usual")))


@pytest.mark.parametrize("folder", ["my projects/Zoë [1]/日本", "subagents", "subagents/projects/app"])
def test_wherever_it_is(tmp_path, folder):
    t = sample(tmp_path / folder)
    facts = read(t, t.subagent("a").reply())
    assert [turn.thread for turn in facts.turns] == ["", "", "", "a"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow only Unicode names")
def test_a_name_that_is_not_utf8(tmp_path, report):
    t = sample(tmp_path / os.fsdecode(b"caf\xe9")).save()
    helper = t.subagent("a").reply().save()
    helper.path.rename(helper.path.with_name(os.fsdecode(b"agent-\xe9.jsonl")))
    assert report("usage")["all"]["turns"] == 4


def test_half_a_character_is_replaced_and_its_line_counts(tmp_path):
    t = Transcript(tmp_path).say("a \ud83d b BYTE").reply().save()
    t.path.write_bytes(t.path.read_bytes().replace(b"BYTE", b"\xff"))
    facts = read(t)
    assert (facts.sessions[0].title, facts.files[0].skipped_lines) == ("a \ufffd b \ufffd", 0)


def test_a_half_written_last_line_is_not_a_bad_one(tmp_path):
    t = sample(tmp_path).save()
    t.path.write_bytes(t.path.read_bytes()[:-20])
    facts = read(t)
    assert (len(facts.turns), facts.files[0].skipped_lines, facts.files[0].half_written) == (2, 0, True)


@pytest.mark.parametrize(
    "line",
    [
        {"timestamp": "2026-09-10T09:00:00Z", "type": "event_msg", "payload": {"type": "token_count"}},
        {"display": "Go", "timestamp": 1789030800000, "project": "/srv/app"},
        {"type": "user", "message": "hello"},
        {"type": "user", "message": {"content": "hello"}},
        {"type": "assistant", "message": {"content": "hello"}},
        {"type": "system", "level": "info"},
        {"type": "attachment", "url": "x"},
    ],
)
def test_another_programs_file_is_no_session_and_no_warning(tmp_path, cli, line):
    sample(tmp_path).save()
    (tmp_path / "other.jsonl").write_text(f"{json.dumps(line)}\n" * 3)
    outcome = cli("report", "sessions", tmp_path, "--format", "json")
    assert (len(outcome.rows), outcome.err) == (1, "")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda lines: json.dumps({"lines": lines}, indent=2).encode(), "indented JSON"),
        (lambda lines: "".join(json.dumps(line, indent=2) + "\n" for line in lines).encode(), "indented JSON"),
        (lambda lines: json.dumps([lines]).encode() + b"\n", "not a JSON object"),
        (lambda lines: b"PK\x03\x04\n\x99\x98\n", "not JSON"),
        (lambda lines: gzip.compress(json.dumps(lines).encode())[:-30], "ended before"),
    ],
)
def test_a_bad_file_is_named_with_its_cause_and_the_rest_loads(tmp_path, cli, spoil, cause):
    (tmp_path / "bad.jsonl").write_bytes(spoil(sample(tmp_path).save().lines))
    outcome = cli("report", "usage", tmp_path, "--format", "json")
    assert outcome.rows["all"]["turns"] == 3
    assert any("bad.jsonl" in line and cause in line for line in outcome.err.splitlines())


def test_a_call_is_found_by_its_id_when_its_offset_is_stale(tmp_path):
    t = sample(tmp_path)
    call = read(t).calls[0]
    t.path.write_bytes(b'{"type":"mode"}\n' + t.path.read_bytes())
    found = read_call(
        [TranscriptFile(AGENTS["claude-code"], str(t.path))], "", call.key, call.offset, call.result_offset
    )
    assert (found.input, found.result) == ({"file_path": "/srv/my café/é a.py"}, "naïve 🌊")
    t.path.unlink()
    assert (
        read_call(
            [TranscriptFile(AGENTS["claude-code"], str(t.path))], "", call.key, call.offset, call.result_offset
        ).input
        is None
    )
