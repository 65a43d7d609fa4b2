"""Claude Code's settings that change spend, and the versions that have them. From its manual and its changelog."""

import re

from harbour_tui.agents.agent import Advice, SettingKind, SetUp
from harbour_tui.agents.claude_code.set_up import files_that_use, settings_of, subagent_file, values_of
from harbour_tui.settings.model_aliases import ALIASES, family_rank
from harbour_tui.text.json_values import fields, texts

_CACHE_VARIABLES_SINCE, _CACHE_KEY_SINCE = (2, 1, 108), (2, 1, 243)
_CACHE_VARIABLES = {"1h": "ENABLE_PROMPT_CACHING_1H", "5m": "FORCE_PROMPT_CACHING_5M"}
_CACHE_KEY, _COMPACT_KEY, _EFFORT_KEY = "promptCacheTtl", "autoCompactWindow", "effortLevel"
_OLDEST_DOCUMENTED = (2, 1, 240)  # the oldest version whose manual is known to have the other settings here
_COMPACT_WINDOWS = range(100_000, 1_000_001)
_SUBAGENT_VARIABLE, _ONLY_A_DEFAULT_SINCE = "CLAUDE_CODE_SUBAGENT_MODEL", (2, 1, 251)
_BUILT_IN_SUBAGENTS = ("Explore", "Plan", "general-purpose", "claude-code-guide", "statusline-setup")
_TO_DO_TOOLS = ("TodoWrite", "TaskCreate", "TaskUpdate")
_MOST_NAMED = 3

Version = tuple[int, ...]


def advice(setting: SettingKind, value: str, version: str | None, set_up: SetUp) -> Advice | None:
    release = _release(version)
    steps = _steps(setting, value, release, set_up)
    if steps and (named := " and ".join(_overrides(setting, value, release, set_up))):
        return Advice(f"{steps.action} Take out {named}, which would override it.", f"{steps.undo} Put back {named}.")
    if steps and setting == "cache" and not set_up.folder:
        return Advice(f"{steps.action} Take out {_other_variable(value)} if it is set.", steps.undo)
    return steps


def has_already(setting: SettingKind, value: str, version: str | None, set_up: SetUp) -> bool:
    release, file = _release(version), _settings_file(set_up)
    if _overrides(setting, value, release, set_up):
        return False
    match setting:
        case "cache":
            has_key = release >= _CACHE_KEY_SINCE and values_of(set_up, _CACHE_KEY).get(file) == value
            has_variable = release >= _CACHE_VARIABLES_SINCE and file in values_of(set_up, _CACHE_VARIABLES[value])
            return has_key or has_variable
        case "compact-at":
            return release >= _OLDEST_DOCUMENTED and values_of(set_up, _COMPACT_KEY).get(file) == value
        case "subagent-model":
            alias, kind = value.split(" ", 1)
            pinned = family_rank((subagent_file(set_up, kind) or ("", ""))[1] or "")
            is_asked = any(_launch_line(alias, kind) in text for text in set_up.files.values())
            return is_asked or (pinned is not None and pinned <= ALIASES.index(alias))
        case "effort":
            return values_of(set_up, _EFFORT_KEY).get(file) == value
        case "no-to-do-list":
            denied = (texts(fields(values.get("permissions")).get("deny")) for _, values in settings_of(set_up))
            return any(set(_TO_DO_TOOLS) <= set(tools) for tools in denied)
    return False


def _steps(setting: SettingKind, value: str, release: Version, set_up: SetUp) -> Advice | None:
    file = _settings_file(set_up)
    match setting:
        case "cache" if _CACHE_VARIABLES_SINCE <= release < _CACHE_KEY_SINCE:
            variable = _CACHE_VARIABLES[value]
            return Advice(f'Set "{variable}": "1" under "env" in {file}.', f'Remove "{variable}" from {file}.')
        case "cache":
            return _advice_to_set(_CACHE_KEY, f'"{value}"', release, _CACHE_KEY_SINCE, file)
        case "compact-at" if int(value) in _COMPACT_WINDOWS:
            return _advice_to_set(_COMPACT_KEY, value, release, _OLDEST_DOCUMENTED, file)
        case "subagent-model":
            alias, kind = value.split(" ", 1)
            return _subagent_model(alias, kind, set_up)
        case "effort":
            return _advice_to_set(_EFFORT_KEY, f'"{value}"', release, (), file)
        case "lean-startup":
            return Advice(
                "Run /context in a new session to see what it loads. Turn off unused MCP servers in /mcp and unused "
                "plugins in /plugin.",
                "Turn them on again in /mcp and /plugin.",
            )
        case "no-to-do-list" if users := files_that_use(set_up, _TO_DO_TOOLS):
            return Advice(
                "Say in CLAUDE.md to update the to-do list only along with other calls. Do not deny its tools, which "
                f"are used in {', '.join(users[:_MOST_NAMED])}.",
                "Remove that line.",
            )
        case "no-to-do-list":
            unless = "" if set_up.has_checkout else ", unless a hook, command or workflow uses them"
            return Advice(
                f'Add "TodoWrite", "TaskCreate" and "TaskUpdate" to permissions.deny in {file}{unless}.',
                "Take them out of permissions.deny.",
            )
    return None


def _overrides(setting: SettingKind, value: str, release: Version, set_up: SetUp) -> list[str]:
    """Returns the other settings and variables that would outweigh this one, each with where it is set."""
    file = _settings_file(set_up)
    match setting:
        case "cache":
            return [
                *_set_otherwise(set_up, _other_variable(value)),
                *_set_otherwise(set_up, "CLAUDE_CODE_PROMPT_CACHE_TTL", value),
                *_set_otherwise(set_up, _CACHE_KEY, value, but_in=file),
            ]
        case "compact-at":
            return [
                *_set_otherwise(set_up, "CLAUDE_CODE_AUTO_COMPACT_WINDOW", value),
                *_set_otherwise(set_up, "DISABLE_AUTO_COMPACT"),
                *_set_otherwise(set_up, "autoCompactEnabled", "true"),
                *_set_otherwise(set_up, _COMPACT_KEY, value, but_in=file),
                *_set_by_model(set_up, _COMPACT_KEY),
            ]
        case "subagent-model" if release < _ONLY_A_DEFAULT_SINCE:
            return _set_otherwise(set_up, _SUBAGENT_VARIABLE, "inherit")
        case "subagent-model":
            return _set_otherwise(set_up, f"{_SUBAGENT_VARIABLE}_FORCE")
        case "effort":
            return [
                *_set_otherwise(set_up, "CLAUDE_CODE_EFFORT_LEVEL", value),
                *_set_otherwise(set_up, _EFFORT_KEY, value, but_in=file),
                *_set_by_model(set_up, _EFFORT_KEY),
            ]
    return []


def _release(version: str | None) -> Version:
    return tuple(map(int, re.findall(r"\d{1,9}", version or "")[:3]))


def _settings_file(set_up: SetUp) -> str:
    return f"{set_up.folder}/settings.json" if set_up.folder else "Claude Code's user settings.json"


def _other_variable(lifetime: str) -> str:
    return next(name for each, name in _CACHE_VARIABLES.items() if each != lifetime)


def _set_by_model(set_up: SetUp, key: str) -> list[str]:
    return [
        f"{key} under modelSettings in {path}"
        for path, values in settings_of(set_up)
        if any(key in fields(its) for its in fields(values.get("modelSettings")).values())
    ]


def _set_otherwise(set_up: SetUp, name: str, wanted: str = "", but_in: str = "") -> list[str]:
    places = values_of(set_up, name)
    return [f"{name} in {place}" for place, value in places.items() if value != wanted and place != but_in]


def _advice_to_set(key: str, value: str, release: Version, since: Version, file: str) -> Advice:
    needed = ".".join(map(str, since))
    start = "Set" if release >= since else f"Upgrade Claude Code to {needed} or later, then set"
    return Advice(f'{start} "{key}": {value} in {file}.', f'Remove "{key}" from {file}.')


def _launch_line(alias: str, kind: str) -> str:
    return f"Launch {kind} subagents with model: {alias}"


def _subagent_model(alias: str, kind: str, set_up: SetUp) -> Advice:
    """Returns how to set a subagent's model. A built-in one has no file, and an update would overwrite a plugin's."""
    match subagent_file(set_up, kind):
        case (path, str(pinned)):
            return Advice(
                f'{path} pins "model: {pinned}". Change that to {alias}.',
                f'Put "model: {pinned}" back in {path}.',
            )
        case (path, None):
            return Advice(f'Put "model: {alias}" in the front matter of {path}.', f"Remove that line from {path}.")
    if kind in _BUILT_IN_SUBAGENTS or ":" in kind:
        return Advice(f'Add to CLAUDE.md: "{_launch_line(alias, kind)}."', "Remove that line from CLAUDE.md.")
    return Advice(
        f'Put "model: {alias}" in the front matter of the file that defines {kind}.',
        "Put back the model line that was there, or remove it.",
    )
