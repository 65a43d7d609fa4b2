"""What a simple command does: by the fleet's own rules first, then by what its program is."""

import re

from msgspec.structs import replace

from harbour_tui.fleets.calls.effects import CallEffect
from harbour_tui.fleets.calls.file_commands import FILE_PROGRAMS, file_effect, script_edit
from harbour_tui.fleets.calls.git_commands import git_effect
from harbour_tui.fleets.calls.requests import HttpRequest, curl_request, script_request
from harbour_tui.fleets.rules import FleetRules, first_match
from harbour_tui.shell.paths import UNKNOWN, resolve
from harbour_tui.shell.powershell import parse_powershell
from harbour_tui.shell.runners import GREPS, INTERPRETERS, RUNNERS, inline_options, is_info_only, is_runner, word_set
from harbour_tui.shell.simple_command import SimpleCommand, operands

_SEARCHES = GREPS | word_set("find fd ls tree wc stat du eza")
_CALCULATORS = word_set("jq yq awk gawk sqlite3 bc duckdb")
_FILTERS = GREPS | _CALCULATORS | word_set("wc sort uniq cut tr column fold rev tac xxd base64 paste fmt")
# Shell housekeeping, whose output is not a program's.
_HOUSEKEEPING = word_set(
    """cd pushd popd pwd true false : [ test sleep wait mkdir rmdir rm cp mv ln touch chmod chown kill pkill set
    unset export source . exit return read break continue which type date mktemp basename dirname trap"""
)
_PYTHON_MANAGERS = word_set("uv poetry pdm pipenv")
_PLAIN_NAMED = FILE_PROGRAMS | _SEARCHES | _HOUSEKEEPING | _FILTERS | word_set("curl wget")
_SUBCOMMAND = re.compile(r"[a-z][\w:-]{0,24}")
_ID_IN_PATH = re.compile(r"/[^/\d$]*[\d$][^/]*")
_HOST = re.compile(r"(?:\w+://)?(?:[^/@]*@)?([^/?#]*)")


def command_effects(command: SimpleCommand, fleet: FleetRules) -> list[CallEffect]:
    name = command.name
    if rules := fleet.commands.get(name):
        args = " ".join(command.args).replace(UNKNOWN, "$")
        for rule in rules:
            if match := rule.pattern.search(args):
                effect = rule.effect(match, _item(command), fleet.ticket_id, args)
                effect.has_long_body = any(arg.startswith("--body-file") for arg in command.args)
                return [effect]
    if name in _HOUSEKEEPING:
        return []
    if name in ("curl", "wget"):
        request = curl_request(command)
        host = _HOST.match(request.urls[0]) if request.urls else None
        return _route(request, fleet, command) or [CallEffect("web", f"{name} {host[1] if host else ''}".strip())]
    if name in _PYTHON_MANAGERS and command.args[:1] == ["run"] and (python := _inline_python(command)):
        return _interpreted(python, fleet)
    if name in ("powershell", "pwsh") and (script := _powershell_script(command.args)):
        inner = (each for each in parse_powershell(script, command.cwd) if each.name not in ("powershell", "pwsh"))
        return [effect for each in inner for effect in command_effects(each, fleet)]
    if name.rstrip("0123456789.") in INTERPRETERS:
        return _interpreted(command, fleet)
    found = _program_effect(command, name)
    return [found] if found else []


def program_of(command: SimpleCommand, effect: CallEffect | None) -> str:
    """Returns the program and its subcommand, like `git diff`, but never a file or other operand."""
    if command.name in _PLAIN_NAMED:
        return command.program.rpartition("/")[2]
    return effect.item.strip() if effect and command.name == "git" else _item(command)


def _inline_python(command: SimpleCommand) -> SimpleCommand | None:
    for at, arg in enumerate(command.args):
        if arg.rstrip("0123456789.") == "python":
            args = command.args[at + 1 :]
            is_inline = args[:1] == ["-c"] or (command.heredoc is not None and args[:1] in ([], ["-"]))
            return replace(command, name=arg, args=args) if is_inline else None
    return None


def _powershell_script(args: list[str]) -> str:
    at = next((at for at, arg in enumerate(args) if arg.lower() in ("-c", "-command")), len(args))
    return " ".join(args[at + 1 :])


def _program_effect(command: SimpleCommand, name: str) -> CallEffect | None:
    if name in FILE_PROGRAMS:
        return file_effect(command, name)
    if name == "git":
        return git_effect(command)
    if command.source and name in _FILTERS:
        return None
    if name in _SEARCHES:
        return CallEffect("search", name, "symbol-search" if name in GREPS else None)
    if name in _CALCULATORS:
        return CallEffect("compute", name, "computation")
    if is_runner(command):
        return CallEffect("run", _item(command), "run")
    return CallEffect("other", _item(command), block="commands")


def _interpreted(command: SimpleCommand, fleet: FleetRules) -> list[CallEffect]:
    args, name = command.args, command.name
    if is_info_only(command):
        return [CallEffect("other", name, block="commands")]
    if name == "perl" and any(re.fullmatch(r"-\w*i\S*", arg) for arg in args):
        files = tuple(resolve(path, command.cwd) for path in operands(args, ("-e", "-pe")))
        return [CallEffect("edit", "edit results", files_edited=files)]
    options = inline_options(name)
    first = next((at for at, arg in enumerate(args) if arg in options or not arg.startswith("-")), None)
    inline = first is not None and args[first] in options
    filters = command.source is not None and (inline or "json.tool" in args)
    if not (inline or filters or (command.heredoc is not None and (first is None or "-" in args))):
        return [CallEffect("run", _item(command), "run")]
    script = command.heredoc or " ".join(args)
    request = script_request(script.replace(UNKNOWN, "$"))
    if request and (routed := _route(request, fleet, command)):
        return routed
    if not filters and (edit := script_edit(script, command.cwd)):
        return [edit]
    return [] if filters else [CallEffect("compute", f"{name} (inline)", "computation")]


def _route(request: HttpRequest, fleet: FleetRules, command: SimpleCommand) -> list[CallEffect]:
    """Returns the effects of those URLs that are the fleet's own service."""
    effects = []
    for url in request.urls:
        if (base := first_match(fleet.request_bases, url)) is None:
            continue
        asked = f"{request.method} {url[base.end() :]}"
        sent = " ".join([*command.args, command.heredoc or ""])
        for rule in fleet.requests:
            if (match := rule.pattern.search(asked)) and (rule.body is None or rule.body.search(sent)):
                effect = rule.effect(match, _ID_IN_PATH.sub("/…", asked.partition("?")[0]), fleet.ticket_id, sent)
                effect.has_long_body, effect.request = request.body_from_file, asked
                effects.append(effect)
                break
    return effects


def _item(command: SimpleCommand) -> str:
    """Returns the program and the words that say what it was asked, like `npm run lint` or `python build.py`."""
    words = [command.name.replace(UNKNOWN, "$")]
    for arg in command.args[:3]:
        if arg == "--test" or _SUBCOMMAND.fullmatch(arg):
            words.append(arg)
            if arg not in ("run", "exec", "pr", "issue", "mail", "bd", "session", "compose"):
                break
        elif arg.endswith((".py", ".js", ".mjs", ".ts", ".sh", ".rb")) and words[0] not in RUNNERS:
            return f"{words[0]} {arg.rpartition('/')[2]}".replace(UNKNOWN, "$")
        elif arg != "-m":
            break
    return " ".join(words)
