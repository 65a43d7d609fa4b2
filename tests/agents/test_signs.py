"""What the other agents' own files say of how their work stopped. All the lines are synthetic."""

import json

import pytest

from harbour_tui.agents.codex.transcript import CodexTranscript
from harbour_tui.agents.gemini.transcript import GeminiTranscript
from harbour_tui.agents.opencode.transcript import OpencodeTranscript
from harbour_tui.agents.pi.transcript import PiTranscript

AT = "2026-11-24T09:00:00Z"


def last_sign(kind, path, lines):
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    transcript = kind(str(path))
    list(transcript.records())
    assert transcript.counts.skipped == 0
    return transcript.sign


@pytest.mark.parametrize(
    ("events", "sign"),
    [
        ([], "working"),
        ([{"type": "task_complete"}], "replied"),
        ([{"type": "turn_aborted"}], "interrupted"),
        ([{"type": "stream_error"}], "retrying"),
        ([{"type": "exec_approval_request"}], "permission"),
        ([{"type": "exec_approval_request"}, {"type": "exec_command_begin"}], "working"),
        ([{"type": "error", "message": "stream closed"}, {"type": "task_complete"}], "error"),
        ([{"type": "task_complete", "error": {"codex_error_info": "usage_limit_exceeded"}}], "quota"),
    ],
)
def test_codex(tmp_path, events, sign):
    events = [{"type": "task_started"}, {"type": "user_message", "message": "Go"}, *events]
    lines = [{"timestamp": AT, "type": "event_msg", "payload": event} for event in events]
    assert last_sign(CodexTranscript, tmp_path / "rollout.jsonl", lines) == sign


@pytest.mark.parametrize(
    ("stop", "sign"), [("toolUse", "working"), ("stop", "replied"), ("aborted", "interrupted"), ("error", "error")]
)
def test_pi(tmp_path, stop, sign):
    line = {"type": "message", "timestamp": AT, "message": {"role": "assistant", "stopReason": stop}}
    assert last_sign(PiTranscript, tmp_path / "pi.jsonl", [line]) == sign


@pytest.mark.parametrize(
    ("message", "sign"),
    [
        ({"type": "info", "content": "Request cancelled."}, "interrupted"),
        ({"type": "error", "content": "[API Error: 503]"}, "error"),
        ({"type": "error", "content": "[API Error: You have exhausted your daily quota on this model.]"}, "quota"),
        ({"type": "error", "content": "Unknown command: /nope"}, "prompted"),
        ({"type": "gemini", "toolCalls": [{"name": "replace", "status": "awaiting_approval"}]}, "permission"),
    ],
)
def test_gemini(tmp_path, message, sign):
    lines = [{"sessionId": "s", "startTime": AT}, {"id": "1", "type": "user", "content": "Go"}, {"id": "2", **message}]
    assert last_sign(GeminiTranscript, tmp_path / "session-1.jsonl", lines) == sign


@pytest.mark.parametrize(
    ("info", "sign"),
    [
        ({}, "working"),
        ({"finish": "stop"}, "replied"),
        ({"error": {"name": "MessageAbortedError"}}, "interrupted"),
        ({"error": {"name": "APIError", "data": {"message": "Overloaded"}}}, "error"),
    ],
)
def test_opencode(tmp_path, info, sign):
    message = {"info": {"id": "msg_1", "role": "assistant", "time": {"created": 1795510800000}, **info}, "parts": []}
    exported = {"info": {"id": "ses_1", "time": {"created": 1795510800000}}, "messages": [message]}
    assert last_sign(OpencodeTranscript, tmp_path / "export.json", [exported]) == sign
