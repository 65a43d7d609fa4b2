"""Decides what a new set of questions replaces in its folder, so that nothing that the user edited is lost."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from harbour_tui.text.json_values import fields

DIGESTS = ".written.json"  # of each file as `questions` made it
ASIDE = "edited"


class FolderUpdate(NamedTuple):
    """Lists the files to remove, write and keep, by their paths in the folder."""

    removed: list[str]
    written: dict[str, bytes]
    kept: dict[str, str]  # where each edited file will be, by where it was


def plan_update(out: Path, earlier: Mapping[str, bytes], new: Mapping[str, bytes]) -> FolderUpdate:
    """Returns the update in which an edited prompt follows its issue, and an edit that no longer fits is put aside.

    A file with no digest counts as edited, unless it is just what would be written now.
    """
    digests, new_digests = _object(earlier.get(DIGESTS)), {name: _digest(content) for name, content in new.items()}
    issues, prompts = _issues(earlier), {issue: name for name, issue in _issues(new).items()}
    written, untouched = {**new, DIGESTS: json.dumps(new_digests, indent=2).encode()}, set()
    kept: dict[str, str] = {}
    for name, content in earlier.items():
        if name == DIGESTS or _digest(content) in (digests.get(name), new_digests.get(name)):
            continue
        still_fits = name in new and digests.get(name) == new_digests[name]
        is_users_own = digests and name not in digests and name not in new
        target = name if still_fits or is_users_own else prompts.get(issues.get(name, ""))
        if target is None or target in kept.values():
            target = _free_name(out, name)
        elif target != name:  # it names its answer's file
            content = content.replace(PurePosixPath(name).name.encode(), PurePosixPath(target).name.encode())
        if content == new.get(target):
            continue
        kept[name] = target
        if target == name:
            untouched.add(name)
        else:
            written[target] = content
    removed = [name for name in earlier if name not in untouched]
    return FolderUpdate(removed, {name: content for name, content in written.items() if name not in untouched}, kept)


def _issues(files: Mapping[str, bytes]) -> dict[str, str]:
    """Returns each prompt's issue."""
    truths = _object(files.get("ground_truth.json"))
    return {f"prompts/{key}.txt": str(fields(truth).get("issue_number")) for key, truth in truths.items()}


def _free_name(out: Path, name: str) -> str:
    file = PurePosixPath(name)
    names = (f"{ASIDE}/{file.stem}{f'-{number}' if number > 1 else ''}{file.suffix}" for number in count(1))
    return next(one for one in names if not os.path.lexists(out / one))


def _object(content: bytes | None) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        return fields(json.loads(content or b""))
    return {}


def _digest(content: bytes) -> str:
    return sha256(content).hexdigest()
