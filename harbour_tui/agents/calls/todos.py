"""Reads the agents' to-do tools. Some give the whole list each time, and others change one item by its id."""

import re

from harbour_tui.agents.records import ToolUse
from harbour_tui.text.json_values import objects, text

_UNDER_WAY = "in_progress"
_CREATES = ("TaskCreate", "tracker_create_task")
_UPDATES = ("TaskUpdate", "tracker_update_task")
_CREATED = re.compile(r"(?i)\btask #?([\w.-]{1,40})")
# In one of Codex's scripts, a step is an object in JavaScript.
_OBJECT = re.compile(r"\{[^{}]{1,1000}\}")
_STEP = re.compile(r"""\bstep["']?\s*:\s*(["'`])((?:\\.|(?!\1)[^\\])*)""")


def may_change_todos(use: ToolUse) -> bool:
    return use.kind == "plan" or (use.tool == "exec" and "update_plan" in use.about)


class Todos:
    """Follows one thread's to-do list, as its calls change it. Nothing here is masked."""

    def __init__(self) -> None:
        self.under_way: list[str] = []  # the items' names, with the one begun last at the end
        self._names: dict[str, str] = {}  # by id
        self._awaiting_id: dict[str, str] = {}  # names, by the call that made each

    def on_call(self, use: ToolUse) -> None:
        arguments = use.input
        name = text(arguments.get("subject") or arguments.get("title"))
        if use.tool in _CREATES:
            self._awaiting_id[use.key] = name
        elif use.tool in _UPDATES:
            item = arguments.get("taskId") or arguments.get("id")
            if isinstance(item, str | int):
                self._update(str(item), name, text(arguments.get("status")))
        elif use.tool == "update_topic":
            self.under_way = [name] if name else self.under_way
        elif (names := _listed_as_under_way(use)) is not None:
            begun = [name for name in reversed(names) if name and name not in self.under_way]
            self.under_way = [name for name in self.under_way if name in names] + begun

    def on_result(self, key: str, result: str) -> None:
        if (name := self._awaiting_id.pop(key, None)) and (created := _CREATED.search(result[:200])):
            self._names[created[1]] = name

    def _update(self, item: str, new_name: str, status: str) -> None:
        name = self._names.setdefault(item, new_name or f"#{item}")
        if status:
            self.under_way = [other for other in self.under_way if other != name]
            self._names[item] = new_name or name
        if status == _UNDER_WAY:
            self.under_way.append(self._names[item])


def _listed_as_under_way(use: ToolUse) -> list[str] | None:
    """Returns None if the call gives no list."""
    if use.tool == "exec":
        steps = (_STEP.search(item) for item in _OBJECT.findall(text(use.input.get("input"))) if _UNDER_WAY in item)
        return [step[2] for step in steps if step]
    items = use.input.get("todos", use.input.get("plan"))
    if not isinstance(items, list):
        return None
    begun = (item for item in objects(items) if item.get("status") == _UNDER_WAY)
    return [text(item.get("content") or item.get("step") or item.get("description")) for item in begun]
