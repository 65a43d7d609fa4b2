"""Each agent's to-do tool."""

import pytest

from harbour_tui.agents.calls.todos import Todos, may_change_todos
from harbour_tui.agents.claude_code import tools as claude
from harbour_tui.agents.codex import tools as codex
from harbour_tui.agents.gemini import tools as gemini
from harbour_tui.agents.opencode import tools as opencode
from harbour_tui.agents.records import Origin

HERE = Origin("line", "", 0, 0, 0, 0, "/srv/app", "main")
SCRIPT = 'await tools.update_plan({plan: [{step: "Look", status: "completed"}, {step: "Mend", status: "in_progress"}]})'


def items(field):
    return [{field: "Look", "status": "completed"}, {field: "Mend", "status": "in_progress"}, "junk"]


def in_gemini(tool, given):
    return gemini.tool_use(HERE, tool, {"name": tool, "args": given})


@pytest.mark.parametrize(
    "uses",
    [
        [claude.tool_use(HERE, "a", "TodoWrite", {"todos": items("content")})],
        [
            claude.tool_use(HERE, "a", "TaskCreate", {"subject": "Mend"}),
            claude.tool_use(HERE, "b", "TaskUpdate", {"taskId": "7", "status": "in_progress"}),
            claude.tool_use(HERE, "c", "TaskList", {}),
        ],
        [codex.tool_use(HERE, "a", "update_plan", {"plan": items("step")})],
        [codex.tool_use(HERE, "a", "exec", {"input": SCRIPT})],
        [opencode.tool_use(HERE, "a", {"tool": "todowrite", "state": {"input": {"todos": items("content")}}})],
        [in_gemini("write_todos", {"todos": items("description")})],
        [in_gemini("update_topic", {"title": "Mend"})],
        [
            in_gemini("tracker_create_task", {"title": "Mend"}),
            in_gemini("tracker_update_task", {"id": "7", "status": "in_progress"}),
        ],
    ],
)
def test_the_item_that_was_begun_is_named(uses):
    todos = Todos()
    for use in filter(may_change_todos, uses):
        todos.on_call(use)
        todos.on_result(use.key, "Task #7 created successfully")
    assert todos.under_way == ["Mend"]
