"""Finds the sessions that had anything to do with a folder."""

import os
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

import polars as pl

from harbour_tui.fleets.layouts import worktree_of
from harbour_tui.frames.tables import Frames, among
from harbour_tui.git.locations import repo_location
from harbour_tui.settings.folders import FolderRule
from harbour_tui.shell.parser import parse_command
from harbour_tui.shell.paths import UNKNOWN, folder, resolve
from harbour_tui.store.index import sids_under

_WORD = re.compile(r"""[^\s"'`=,;()<>@]+""")


def sessions_in(frames: Frames, rule: FolderRule) -> set[int]:
    """Returns those whose transcript is in the folder, that worked in it or in a worktree of it, or that named a path
    in it."""
    matches = cache(rule.matches)
    transcripts = pl.concat(
        [frames.sessions.select("sid", "path"), frames.files.select("sid", path="named_path")]
    ).drop_nulls()
    found = {sid for sid, path in transcripts.unique().rows() if matches(path)}
    found |= sids_under(frames.files, rule.folders or [rule.path])
    worked_in = working_folders(frames)
    folders = worked_in["cwd"].unique().to_list()
    direct = {cwd for cwd in folders if matches(cwd)}
    repos = _repo_names(rule, direct)
    inside = {cwd for cwd in folders if _is_worktree_of(cwd, rule, repos)}
    found.update(worked_in.filter(among(inside, "cwd"))["sid"])
    for each in (rule, *map(FolderRule, _worktrees(rule))):
        found.update(worked_in.filter(among(list(filter(each.matches, folders)), "cwd"))["sid"])
        named = _named_paths(frames.without(found), worked_in, each)
        found.update(sid for sid, path in named if path is None or each.matches(path))
    return found


def working_folders(frames: Frames) -> pl.DataFrame:
    """Returns a row for each `sid` and each `cwd` that it started in or made a call in."""
    both = [frames.sessions.select("sid", cwd="checkout"), frames.calls.select("sid", "cwd")]
    return pl.concat(both).unique().filter(pl.col("cwd") != "")


def _repo_names(rule: FolderRule, worked_in: set[str]) -> set[str]:
    """Returns what a repo in the folder may be called, for a worktree that has gone and left only its path."""
    readable = (top for top in rule.folders if os.path.isdir(top) and os.access(top, os.R_OK | os.X_OK))
    below = [entry.path for top in readable for entry in os.scandir(top)]
    locations = filter(None, map(repo_location, (*worked_in, *rule.folders, *below)))
    tops = (rule.path, *rule.folders, *(str(location.top) for location in locations if rule.matches(str(location.top))))
    gone = (cwd for cwd in worked_in if not os.path.isdir(cwd))
    return {posixpath.basename(folder(top)).lower() for top in (*tops, *gone)}


def _worktrees(rule: FolderRule) -> set[str]:
    """Returns the worktrees elsewhere of the repos in the folder or just below it, as git lists them."""
    found = set()
    for top in map(Path, rule.folders):
        for link in (*top.glob(".git/worktrees/*/gitdir"), *top.glob("*/.git/worktrees/*/gitdir")):
            with suppress(OSError):
                found.add(os.path.dirname(os.path.normpath(link.parent / os.fsdecode(link.read_bytes()).strip())))
    return {folder for folder in found if not rule.matches(folder)}


def _is_worktree_of(cwd: str, rule: FolderRule, repos: set[str]) -> bool:
    if location := repo_location(cwd):
        return rule.matches(str(location.git_folder))
    worktree = worktree_of(folder(cwd))
    return bool(worktree and not worktree.main and worktree.repo.lower() in repos)


def _named_paths(frames: Frames, worked_in: pl.DataFrame, rule: FolderRule) -> Iterator[tuple[int, str | None]]:
    """Yields the paths in files' labels, commands and prompts that may be in the folder. None stands for those of a
    command that cannot be parsed."""
    names = list(rule.names)

    def may_match(rows: pl.DataFrame) -> list[tuple[int, str, str]]:
        whole = pl.concat_str("cwd", "text", separator="/").str.normalize("NFC").str.to_lowercase()
        return rows.select("sid", "cwd", "text").filter(whole.str.contains_any(names)).unique().rows()

    is_shell = pl.col("tool_kind") == "shell"
    for sid, cwd, command in may_match(frames.calls.filter(is_shell).with_columns(text="command")):
        try:
            for simple in parse_command(command, folder(cwd)):
                given = (simple.program, *simple.args, simple.input_file or "", simple.output_file or "")
                yield from ((sid, path) for word in filter(None, given) for path in _paths_in(word, simple.cwd))
        except ValueError:
            yield sid, None
    starts = frames.sessions.select("sid", "start_repo", cwd="checkout")
    others = frames.calls.filter(~is_shell)
    texts = [others.with_columns(text=name) for name in ("command", "summary")]
    for rows in (*texts, frames.calls.with_columns(text="item"), frames.blocks.join(starts, on="sid")):
        for sid, cwd, text in may_match(rows.filter(pl.col("text").str.contains("/", literal=True))):
            yield from ((sid, path) for path in _paths_in(text, folder(cwd)))
    # A file is labelled `repo:path`, and a repo is called after the folder that the session worked in.
    last_folder = pl.col("cwd").str.extract(r"([^/\\]+)$")
    tops = pl.concat([starts.rename({"start_repo": "repo"}), worked_in.select("sid", repo=last_folder, cwd="cwd")])
    labels = pl.concat([frames.touches.select("sid", item="thing"), frames.blocks.select("sid", "item")]).unique()
    files = labels.with_columns(pl.col("item").str.extract_groups(r"^(?<repo>[^:]+):(?<text>.+)")).unnest("item")
    for sid, cwd, path in may_match(files.join(tops, on=["sid", "repo"])):
        yield sid, resolve(path, folder(cwd))


def _paths_in(text: str, cwd: str) -> Iterator[str]:
    for word in {text, *_WORD.findall(text)}:
        spelled = re.sub(rf"^{UNKNOWN}?\$?\{{?HOME\b\}}?", "~", word.removeprefix("file://") or word)
        yield os.path.expanduser(resolve(spelled, cwd) if spelled[0] != "~" else spelled)
        yield resolve(spelled, cwd)
