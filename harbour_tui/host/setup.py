"""Changes the agent's settings file, and says whether that has been done."""

import difflib
import json
import os
import re
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import mkstemp
from typing import Any, NamedTuple

from harbour_tui.agents import hosts
from harbour_tui.errors import UserError
from harbour_tui.host.shell import is_posix

COMMAND = f"harbour-tui setup {hosts.NAME}"


class SettingsChange(NamedTuple):
    """Holds the settings file's text, as it is and as it would be."""

    path: Path
    before: str
    after: str
    blocker: str | None
    problem: str | None  # that is left once the change is made

    def diff(self) -> list[str]:
        """Returns the changed values, however the file is laid out. They are masked, since settings can hold keys."""
        from harbour_tui.text.masking import mask  # which every command would otherwise import

        sides = (json.loads(text.strip() or "{}") for text in (self.before, self.after))
        before, after = (json.dumps(side, indent=2, ensure_ascii=False).splitlines() if side else [] for side in sides)
        lines = list(difflib.unified_diff(before, after, n=1, lineterm=""))[2:]
        return [mask(line) for line in lines if not line.startswith("@@")]


def plan_change(undo: bool) -> SettingsChange:
    path = hosts.settings.path()
    before, values = _read(path)
    try:
        if undo:
            wanted = hosts.settings.without_ours(values)
        else:
            wanted = hosts.settings.with_ours(values, _launcher(), is_posix())
        indent = found[1] if (found := re.search(r'\n([ \t]+)"', before)) else "  "
        after = json.dumps(wanted, indent=indent, ensure_ascii=False, allow_nan=False) + "\n"
    except ValueError as error:
        raise UserError(f"{path} is left alone: {error}.") from None
    problem = _still_there(wanted, path) if undo else _gone(wanted)
    return SettingsChange(path, before, before if wanted == values else after, hosts.settings.blocker(values), problem)


def write_change(change: SettingsChange) -> None:
    """Writes all of the change or none. A link stays a link, and the file keeps its permissions and line ends."""
    real = Path(os.path.realpath(change.path))
    try:
        exists = real.exists()
        if exists and not (os.access(real, os.W_OK) and real.stat().st_mode & 0o222):
            raise UserError(f"{change.path} is left alone: it is read-only.")
        ending = "\r\n" if exists and b"\r\n" in real.read_bytes() else "\n"
        real.parent.mkdir(parents=True, exist_ok=True)
        handle, draft = mkstemp(prefix=f".{real.name}.", dir=real.parent)
        try:
            with open(handle, "w", encoding="utf-8", errors="backslashreplace", newline=ending) as file:
                file.write(change.after)
                file.flush()
                os.fsync(handle)
            if exists:
                with suppress(OSError, AttributeError):  # an owner that is not ours to give, or Windows
                    os.chown(draft, real.stat().st_uid, real.stat().st_gid)
                shutil.copymode(real, draft)
            os.replace(draft, real)
        finally:
            Path(draft).unlink(missing_ok=True)
    except OSError as error:
        raise UserError(f"{change.path} is left alone: it cannot be written: {error.strerror}.") from None


def first_run_note(store: Path | None) -> str | None:
    """Returns what is missing, for someone who uses the agent, until the store has been made."""
    is_first = store and not os.path.exists(store) and agent_is_used()
    return what_is_missing() if is_first else None


def agent_is_used() -> bool:
    return os.path.isdir(hosts.settings.path().parent)


def what_is_missing() -> str | None:
    """Returns a sentence on what keeps the status line or the hook from running, if anything does."""
    path = hosts.settings.path()
    try:
        values = _read(path)[1]
    except UserError as error:
        return f"{error} Mend it, and then run `{COMMAND}`."
    if gone := _gone(values):
        return gone
    if missing := hosts.settings.missing(values):
        return f"Not set up in {hosts.TITLE}: the {' and the '.join(missing)}. `{COMMAND}` shows the change."
    if blocker := hosts.settings.blocker(values):
        return f"{blocker} in {path} keeps the status line and the hook from running."
    return None


def what_is_gone() -> str | None:
    """Returns a sentence if the installed hook or status line runs a program that is gone."""
    try:
        return _gone(_read(hosts.settings.path())[1])
    except UserError:
        return None


def _gone(values: dict[str, Any]) -> str | None:
    programs = [(name, hosts.settings.program(command)) for name, command in hosts.settings.present(values)]
    gone = {name: program for name, program in programs if program and _is_gone(program)}
    if not gone:
        return None
    is_edited = any(
        _is_gone(hosts.settings.program(command) or "")
        for _, command in hosts.settings.present(hosts.settings.without_ours(values))
    )
    advice = f"Correct the path in {hosts.settings.path()}" if is_edited else f"`{COMMAND} --apply` mends that"
    which = " and ".join(dict.fromkeys(gone.values()))
    return f"The {' and the '.join(gone)} in {hosts.TITLE} cannot run, since {which} is gone or cannot start. {advice}."


def _is_gone(program: str) -> bool:
    """Returns whether a program, or its Python, is gone. A bare name is not judged: the agent has its own PATH."""
    path = os.path.expanduser(os.path.expandvars(program))
    if not os.path.isabs(path):
        return False
    try:
        with open(path, "rb") as file:
            interpreter = re.match(rb"#!(/\S+)", file.read(4096))
    except (OSError, ValueError):
        interpreter = None
    needed = [path, os.fsdecode(interpreter[1])] if interpreter and os.name != "nt" else [path]
    return not all(os.path.isfile(one) and os.access(one, os.X_OK) for one in needed)


def _still_there(values: dict[str, Any], path: Path) -> str | None:
    from harbour_tui.text.masking import mask

    left = dict.fromkeys(f"the {name} `{mask(command)}`" for name, command in hosts.settings.present(values))
    if not left:
        return None
    return f"{path} still runs harbour-tui in {' and '.join(left)}. What you edited is left alone: take it out by hand."


def _read(path: Path) -> tuple[str, dict[str, Any]]:
    """Returns the file's text and its values. No encoding is guessed, since a wrong guess would be written back."""
    try:
        data = path.read_bytes() if os.path.exists(path) else b""
        text = data.decode(json.detect_encoding(data))
        values = json.loads(text if text.strip() else "{}", object_pairs_hook=_without_repeats)
    except OSError as error:
        raise UserError(f"{path} is left alone: it cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line, encoding = error.object.count(b"\n", 0, error.start) + 1, error.encoding.upper()
        raise UserError(f"{path} is left alone: line {line} has a byte that is not valid {encoding}.") from None
    except json.JSONDecodeError as error:
        raise UserError(f"{path} is left alone: line {error.lineno} is not valid JSON ({error.msg}).") from None
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path} is left alone: {error}.") from None
    if type(values) is not dict:
        raise UserError(f"{path} is left alone: it is not a JSON object.")
    return text, values


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Refuses a key that has two values, since writing the file again would drop one."""
    values: dict[str, Any] = {}
    for key, value in pairs:
        if key in values and values[key] != value:
            raise ValueError(f"it sets {key} twice")
        values.setdefault(key, value)
    return values


def _launcher() -> list[str]:
    """Returns our command by its whole path, since the agent's PATH may lack it. Forward slashes suit every shell."""
    script = shutil.which("harbour-tui", path=os.path.dirname(sys.executable))
    return [Path(script).as_posix()] if script else [Path(sys.executable).as_posix(), "-P", "-m", "harbour_tui"]
