"""The benchmark's folder: what it holds, and writing all of it or none, so that nothing the user edited is lost."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import asdict
from hashlib import sha256
from itertools import count
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from harbour_tui.benchmark.answers import ANSWERS_FOLDER
from harbour_tui.benchmark.questions.choosing import ChosenQuestions, IssueQuestion
from harbour_tui.benchmark.questions.wording import vocabulary_pct
from harbour_tui.errors import UserError
from harbour_tui.git.pinned import PinnedRepo
from harbour_tui.text.files import cause_of
from harbour_tui.text.json_values import fields

_TASK = (
    "Find the files in this repo, tests included, that a fix for the report below would change. It may be fixed "
    "already. Change none of them. Write their paths from the repo's root, one a line and nothing else, to "
    "./{answers}/{id}.txt"
)
_DIGESTS = ".written.json"  # of each file as `questions` made it
_FILES = ("ground_truth.json", "drops.json", "worksheet.jsonl", "run.py", _DIGESTS)
_PROMPTS = "prompts/*_q[0-9]*[0-9].txt"


class _FolderUpdate(NamedTuple):
    """Lists the files to remove, write and keep, by their paths in the folder."""

    removed: list[str]
    written: dict[str, bytes]
    kept: dict[str, str]  # where each edited file will be, by where it was


def contents(choice: ChosenQuestions, repo: PinnedRepo) -> dict[str, str]:
    """Returns each file's text, by its path in the folder."""
    name = re.sub(r"[^A-Za-z0-9_-]", "-", repo.name)
    by_id = {f"{name}_q{number:02}": question for number, question in enumerate(choice.questions, 1)}
    worksheet = ({"id": str(number), "text": text} for number, text in choice.worksheet.items())
    script = Path(__file__).with_name("run.py").read_text(encoding="utf-8")
    return {
        **{
            f"prompts/{key}.txt": f"{_TASK.format(answers=ANSWERS_FOLDER, id=key)}\n\n{question.text}\n"
            for key, question in by_id.items()
        },
        "ground_truth.json": _json({key: _truth(question) for key, question in by_id.items()}, 2),
        "drops.json": _json([asdict(drop) for drop in choice.drops], 2),
        "worksheet.jsonl": "".join(map(_json, worksheet)),
        "run.py": script.replace('"<checkout>", "<commit>"', f"{str(repo.top)!a}, {repo.commit!a}"),
    }


def check_replaceable(out: Path, inputs: Iterable[Path]) -> None:
    """Refuses the folder unless it is new, or holds an earlier set of questions that was never run."""
    if out.exists() and not out.is_dir():
        raise UserError(f"{out} is a file. OUT must be a folder.")
    if (out / "runs").exists():
        raise UserError(f"{out} holds runs/, whose answers would not fit new questions. Give another OUT.")
    earlier = _written(out)
    if earlier and not all((out / name).is_file() for name in ("drops.json", "worksheet.jsonl")):
        raise UserError(f"{earlier[0]} would be written over, and is not from `questions`. Give another OUT.")
    for path in inputs:
        if path.exists() and any(map(path.samefile, earlier)):
            raise UserError(f"{path} would be written over. Give it another name.")


def write(out: Path, files: Mapping[str, str]) -> dict[str, str]:
    """Writes the files, keeps the user's edits, and returns where each edited file is now, by where it was.

    If any step fails, those before it are undone.
    """
    try:
        earlier = {path.relative_to(out).as_posix(): path.read_bytes() for path in _written(out)}
        plan = _plan_update(out, earlier, {name: text.encode(errors="replace") for name, text in files.items()})
        with ExitStack() as undo:
            for folder in (*reversed(out.parents), out, *sorted({(out / name).parent for name in plan.written})):
                if not folder.exists():
                    folder.mkdir()
                    undo.callback(folder.rmdir)
            with TemporaryDirectory(prefix=".writing-", dir=out) as staging:
                _swap_in(out, plan, Path(staging))
            undo.pop_all()
    except OSError as error:
        raise UserError(f"{out}: cannot be written: {cause_of(error)}. Nothing was changed.") from None
    return plan.kept


def _swap_in(out: Path, plan: _FolderUpdate, staging: Path) -> None:
    moves = [(out / name, staging / f"old-{number}") for number, name in enumerate(plan.removed)]
    for number, (name, content) in enumerate(plan.written.items()):
        (staging / str(number)).write_bytes(content)
        moves.append((staging / str(number), out / name))
    with ExitStack() as undo:
        for source, target in moves:
            source.replace(target)
            undo.callback(target.replace, source)
        undo.pop_all()


def _written(out: Path) -> list[Path]:
    return [path for path in (*(out / name for name in _FILES), *sorted(out.glob(_PROMPTS))) if path.is_file()]


def _truth(question: IssueQuestion) -> dict[str, Any]:
    count, author = len(question.gold), question.issue.author
    return {
        "issue_number": question.issue.number,
        "pr_number": question.fix.number,
        "files": question.gold,
        "scope": "single" if count <= 2 else "multi-file" if count <= 5 else "cross-cutting",
        "rewritten": question.rewritten,
        "self_filed": author is not None and author == question.fix.author,
        "leaks": question.leaks,
        "vocabulary_pct": vocabulary_pct(question.text, question.gold),
    }


def _json(value: object, indent: int | None = None) -> str:
    return json.dumps(value, ensure_ascii=False, indent=indent) + "\n"


def _plan_update(out: Path, earlier: Mapping[str, bytes], new: Mapping[str, bytes]) -> _FolderUpdate:
    """Returns the update in which an edited prompt follows its issue, and an edit that no longer fits is put aside.

    A file with no digest counts as edited, unless it is just what would be written now.
    """
    digests, new_digests = _object(earlier.get(_DIGESTS)), {name: _digest(content) for name, content in new.items()}
    issues, prompts = _issues(earlier), {issue: name for name, issue in _issues(new).items()}
    written, untouched = {**new, _DIGESTS: json.dumps(new_digests, indent=2).encode()}, set()
    kept: dict[str, str] = {}
    for name, content in earlier.items():
        if name == _DIGESTS or _digest(content) in (digests.get(name), new_digests.get(name)):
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
    return _FolderUpdate(removed, {name: content for name, content in written.items() if name not in untouched}, kept)


def _issues(files: Mapping[str, bytes]) -> dict[str, str]:
    """Returns each prompt's issue."""
    truths = _object(files.get("ground_truth.json"))
    return {f"prompts/{key}.txt": str(fields(truth).get("issue_number")) for key, truth in truths.items()}


def _free_name(out: Path, name: str) -> str:
    file = PurePosixPath(name)
    names = (f"edited/{file.stem}{f'-{number}' if number > 1 else ''}{file.suffix}" for number in count(1))
    return next(one for one in names if not os.path.lexists(out / one))


def _object(content: bytes | None) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        return fields(json.loads(content or b""))
    return {}


def _digest(content: bytes) -> str:
    return sha256(content).hexdigest()
