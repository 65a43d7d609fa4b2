"""Writes small transcripts whose figures can be worked by hand."""

import json
import uuid
from datetime import UTC, datetime, timedelta
from functools import partial

START = datetime(2026, 9, 10, 9, tzinfo=UTC)
OPUS, SONNET, HAIKU = "claude-opus-5", "claude-sonnet-5", "claude-haiku-4-5"
PROXY = "$HARBOUR_LOCAL_BASE/api/proxy"


def session_id(number):
    return f"{number:08}-0000-4000-8000-000000000000"


class Transcript:
    """Lines come one second apart. Unless told, a turn is 100 input tokens on opus: 100 units, and $0.0005."""

    def __init__(self, folder, number=1, cwd="/srv/app", branch="main", start=START, agent=None):
        self.folder, self.number, self.id = folder, number, session_id(number)
        self.cwd, self.branch, self.now, self.agent = cwd, branch, start, agent
        self.lines = []
        self.path = folder / (f"{self.id}/subagents/agent-{agent}.jsonl" if agent else f"{self.id}.jsonl")
        self._written = 0

    def _unique(self, prefix):
        return f"{prefix}_{self.number}{self.agent or ''}_{len(self.lines)}"

    def wait(self, **length):
        self.now += timedelta(**length)
        return self

    def line(self, **fields):
        self.now += timedelta(seconds=1)
        envelope = {
            "uuid": str(uuid.uuid5(uuid.NAMESPACE_OID, self._unique("line"))),
            "timestamp": self.now.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
            "sessionId": self.id,
            "cwd": self.cwd,
            "gitBranch": self.branch,
            "isSidechain": bool(self.agent),
            "version": "2.1.200",
        }
        self.lines.append(envelope | fields)
        return self

    def say(self, text, **flags):
        return self.line(type="user", message={"role": "user", "content": text}, **flags)

    def attach(self, kind, **fields):
        return self.line(type="attachment", attachment={"type": kind, **fields})

    def compact(self, summary="Summary."):
        return self.line(type="system", subtype="compact_boundary").say(summary, isCompactSummary=True)

    def reply(self, content=None, *, input=100, output=0, read=0, write=0, write_1h=0, model=OPUS, stop="end_turn"):
        usage = {
            "input_tokens": input,
            "output_tokens": output,
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": write + write_1h,
            "cache_creation": {"ephemeral_5m_input_tokens": write, "ephemeral_1h_input_tokens": write_1h},
        }
        content = content or [{"type": "text", "text": "ok"}]
        message = {"id": self._unique("msg"), "model": model, "content": content, "stop_reason": stop, "usage": usage}
        return self.line(type="assistant", message=message)

    def call(self, tool, given, result="", *, error=False, agent=None, **usage):
        """One turn and its result. A result of None leaves the call waiting."""
        self.last_call = self._unique("toolu")
        self.reply([{"type": "tool_use", "id": self.last_call, "name": tool, "input": given}], stop="tool_use", **usage)
        return self if result is None else self.result(result, error=error, agent=agent)

    def result(self, text, *, error=False, agent=None):
        block = {"type": "tool_result", "tool_use_id": self.last_call, "content": text, "is_error": error}
        local = {"toolUseResult": {"agentId": agent}} if agent else {}
        return self.line(type="user", message={"role": "user", "content": [block]}, **local)

    def bash(self, command, result="", **rest):
        return self.call("Bash", {"command": command}, result, **rest)

    def read_file(self, path, result="x" * 260, **rest):
        return self.call("Read", {"file_path": f"{self.cwd}/{path}"}, result, **rest)

    def edit(self, path, **rest):
        return self.call("Edit", {"file_path": f"{self.cwd}/{path}"}, **rest)

    def subagent(self, name):
        return Transcript(self.folder, self.number, self.cwd, self.branch, self.now + timedelta(seconds=1), name)

    def save(self):
        """Appends the lines that are not on disk yet."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("ab") as file:
            file.writelines(
                json.dumps(line, separators=(",", ":")).encode() + b"\n" for line in self.lines[self._written :]
            )
        self._written = len(self.lines)
        return self


class Harbour(Transcript):
    """A Harbour session, working in the folder `repo`. Harbour takes `app` for a folder of its own repo."""

    def __init__(self, folder, number=1, ticket="LIN-1", repo="app", **rest):
        workspace = f"/Users/work/development/simple-dispatcher-workspaces/{session_id(number)}"
        super().__init__(folder, number, f"{workspace}/{repo}", "HEAD", **rest)
        self.ticket = ticket

    def launch(self, kind, **fetched):
        """The header and the item in one message, then the fetch: one turn."""
        return self.task(kind, lead=f"# {self.ticket} · {kind}\n\n", **fetched)

    def task(self, kind, lead="Stop hook feedback:\n", ticket=None, prompt="Do it.", name=None, **usage):
        self.say(f"{lead}Your task (dispatch item d-{len(self.lines)}) is ready. Fetch it now.", isMeta=lead[0] == "S")
        item = {"promptName": name or kind, "kind": kind, "prompt": prompt, "issueIdentifier": ticket or self.ticket}
        return self.bash(f"curl -s {PROXY}/dispatch/d-1/prompt", json.dumps(item), **usage)


in_shop = partial(Harbour, repo="shop")
