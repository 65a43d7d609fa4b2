"""Where Gemini CLI keeps its sessions, which files make one, and which folder it ran in."""

import os
import re
from contextlib import suppress
from hashlib import sha256
from pathlib import Path, PurePosixPath, PureWindowsPath

from harbour_tui.text.files import read_start
from harbour_tui.text.json_lines import read_object
from harbour_tui.text.json_values import UUID, fields

_HEADER = re.compile(r'(?s)\s*\{(?=[^{]*"projectHash"\s*:)[^{]*"sessionId"\s*:\s*"([^"]+)"')
_SUBAGENT = re.compile(r'[^{]*\{[^{]*"kind"\s*:\s*"subagent"')
_ENDS_AS_SUBAGENT = re.compile(rb'"kind"\s*:\s*"subagent"[^{}]*\}\s*\Z')
_USUAL_NAME = re.compile(r"session-\d{4}-\d\d-\d\dT[\d-]+-\w{8}\.jsonl?")
_ABSOLUTE = re.compile(r'(?:"|- )(/[^"\\\n]{1,500}|[A-Za-z]:(?:\\\\[^"\\\n]{1,200})+)')
_WORKSPACE = re.compile(r"(?:Workspace Directories:\*\*\\n\s+- |working in the directory: )((?:[^\"\\]|\\\\)+)")
_SEARCHED_BYTES, _ENDING_BYTES = 4 << 20, 4096


def main_path_of(path: str) -> str | None:
    """Returns the path of the main session that this file belongs with, or None if it is not ours."""
    try:
        header = _HEADER.match(opening := read_start(path))
        is_subagent = header and (_SUBAGENT.match(opening) or _ends_as_subagent(path))
    except OSError:
        header = None
    if not header:  # if it has the name of one, it is ours and damaged
        return path if _USUAL_NAME.fullmatch(os.path.basename(path)) else None
    folder = Path(path).parent
    if not is_subagent:
        return path
    if UUID.fullmatch(folder.name):
        return _main_in(folder.parent, folder.name) or f"{folder}.jsonl"
    return _main_in(folder, header[1]) or path  # an older one lies beside its parent, and shares its id


def _ends_as_subagent(path: str) -> bool:
    """Returns whether a file of one object, which has its kind after its messages, is a subagent's."""
    if not path.endswith(".json"):
        return False
    with open(path, "rb") as file:
        file.seek(max(0, os.fstat(file.fileno()).st_size - _ENDING_BYTES))
        return _ENDS_AS_SUBAGENT.search(file.read()) is not None


def _main_in(folder: Path, session: str) -> str | None:
    """Returns a session's main file. Resuming a .json copies it into a .jsonl, which comes first."""
    for path in map(str, sorted(folder.glob("session-*.json*"), reverse=True)):
        with suppress(OSError):
            header = _HEADER.match(opening := read_start(path)) if session[:8] in os.path.basename(path) else None
            if header and header[1] == session and not (_SUBAGENT.match(opening) or _ends_as_subagent(path)):
                return path
    return None


def subagents_of(main: str) -> list[str]:
    with suppress(OSError):
        if header := _HEADER.match(read_start(main)):
            folder, session = Path(main).parent, header[1]
            beside = (str(path) for path in folder.glob("session-*.json*") if session[:8] in path.name)
            own = [str(folder / session)] if UUID.fullmatch(session) else []
            return [*own, *(path for path in beside if path != main == main_path_of(path))]
    return []


def folder_of(path: str, project_hash: str) -> str:
    """Returns where it ran, which a session records only as a hash, or nothing if that cannot be told."""
    if project := next((above.parent for above in Path(path).parents[:2] if above.name == "chats"), None):
        with suppress(OSError):
            if root := read_start(str(project / ".project_root")).strip():
                return root
        with suppress(OSError):
            for root, name in fields(read_object(str(project.parent.parent / "projects.json")).get("projects")).items():
                if name == project.name or _hash(root) == project_hash:
                    return root
    with suppress(OSError):
        content = read_start(path, _SEARCHED_BYTES)
        for named in dict.fromkeys(_ABSOLUTE.findall(content)):
            spelled = PurePosixPath(named) if named.startswith("/") else PureWindowsPath(named)
            for above in map(str, (spelled, *spelled.parents)):
                if _hash(above) == project_hash:
                    return above
        if stated := _WORKSPACE.search(content):
            return stated[1].replace("\\\\", "\\")
    return ""


def _hash(folder: str) -> str:
    return sha256(folder.encode()).hexdigest()
