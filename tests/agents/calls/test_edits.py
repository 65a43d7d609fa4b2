"""Each agent's way of spelling an edit gives the same lines."""

import pytest

from harbour_tui.agents.calls.edits import edited_lines
from harbour_tui.agents.codex import tools as codex
from harbour_tui.agents.gemini import tools as gemini
from harbour_tui.agents.opencode import tools as opencode
from harbour_tui.agents.pi import tools as pi
from harbour_tui.agents.records import Origin
from harbour_tui.agents.registry import AGENTS

HERE = Origin("line", "", 1, 1, 0, 0, "/srv/app", "main")
PATCH = "*** Begin Patch\n*** Update File: old.py\n*** Move to: a.py\n@@ def f\n same\n-low\n+high\n*** End Patch"
DIFF = "--- a.py\n+++ a.py\n@@ -1,2 +1,2 @@\n same\n-low\n+high\n"


def in_opencode(tool, given, **about):
    part = {"tool": tool, "state": {"input": given, "status": "completed", "metadata": about}}
    return "opencode", opencode.tool_use(HERE, "k", part), opencode.tool_result(HERE, "k", part, "", 1).diffs


def in_gemini(tool, given, **shown):
    call = {"name": tool, "args": {"file_path": "a.py", **given}, "status": "success", "resultDisplay": shown}
    return "gemini", gemini.tool_use(HERE, "k", call), gemini.tool_result(HERE, "k", call, "").diffs


def in_pi(given, **details):
    return "pi", pi.tool_use(HERE, "k", "edit", {"path": "a.py", **given}), pi.diffs_in({"details": details})


@pytest.mark.parametrize(
    ("agent", "use", "diffs"),
    [
        ("codex", codex.tool_use(HERE, "k", "apply_patch", {"input": PATCH}), None),
        ("codex", codex.tool_use(HERE, "k", "shell", {"command": f"apply_patch <<'E'\n{PATCH}\nE\n-x"}), None),
        ("codex", codex.tool_use(HERE, "k", "exec", {"input": f"tools.apply_patch(`{PATCH}`)"}), None),
        in_opencode("apply_patch", {"patchText": PATCH}),
        in_opencode("edit", {"filePath": "a.py", "oldString": "same\nlow", "newString": "same\nhigh"}),
        in_opencode("edit", {"filePath": "a.py", "oldString": "l", "newString": "h"}, diff=DIFF),
        in_gemini("replace", {"old_string": "low", "new_string": "high"}),
        in_gemini("write_file", {"content": "same\nhigh"}, fileDiff=DIFF),
        in_pi({"edits": [{"oldText": "low", "newText": "high"}]}),
        in_pi({"oldText": "l", "newText": "h"}, diff="  9 same\n- 10 low\n+ 10 high"),
    ],
)
def test_it_changes_one_line(agent, use, diffs):
    changed = [change for change in edited_lines(AGENTS[agent], use, diffs) if change[1] or change[2]]
    assert changed == [("a.py", ["high"], ["low"])]
