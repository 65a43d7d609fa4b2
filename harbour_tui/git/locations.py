"""Which repo a folder is in. It reads git's own small files, which is far cheaper than running git for each."""

import os
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

_REMOTE = re.compile(r'^\s*\[remote "([^"\n]+)"\][^\[]*?^\s*url\s*=\s*"?([^"#;\r\n]+)', re.MULTILINE | re.IGNORECASE)
_HOSTED = re.compile(r"[^/\\]{2,}:")  # a scheme, or ssh's `host:path`; one letter is a drive
_MOST_HOPS = 5  # from a clone of a clone back to the first


@dataclass(frozen=True)
class RepoLocation:
    top: Path
    within: str  # from the top, ending in `/`; empty at the top
    name: str
    owner: str  # as the remote has it; empty with no remote, or one on disk
    git_folder: Path  # which a worktree shares with its main checkout


def repo_location(folder: str | Path) -> RepoLocation | None:
    """Returns the folder's location, or None outside a checkout. A home of dotfiles claims no folder below it."""
    if not is_local_folder(str(folder)):
        return None
    start, home = Path(os.path.realpath(folder)), Path(os.path.realpath(os.path.expanduser("~")))
    for top in (start, *start.parents):
        if top == home != start:
            break
        if common := _common_folder(top):
            within = "".join(f"{part}/" for part in start.relative_to(top).parts)
            return RepoLocation(top, within, *_name_and_owner(common, _MOST_HOPS), common)
    return None


def bare_folder(folder: str | Path) -> Path | None:
    """Returns the folder's real path, if it is itself a git folder, as a bare repo is."""
    is_bare = os.path.isfile(os.path.join(folder, "HEAD")) and os.path.isdir(os.path.join(folder, "objects"))
    return Path(os.path.realpath(folder)) if is_bare else None


def repo_at(folder: str | Path) -> RepoLocation | None:
    """Returns the `repo_location` of a folder whose history is wanted, which may be a bare repo."""
    if is_local_folder(str(folder)) and (bare := bare_folder(folder)):
        return RepoLocation(bare, "", *_name_and_owner(bare, _MOST_HOPS), bare)
    return repo_location(folder)


def is_local_folder(path: str) -> bool:
    """Returns whether it is a folder on this machine. A network path is not looked at, as that uses the network."""
    return os.path.isabs(path) and not path.startswith(("//", "\\\\")) and os.path.isdir(path)


def repo_names(locations: Mapping[str, RepoLocation]) -> dict[str, str]:
    """Returns each folder's repo. Where several owners have a repo of one name, each is `owner/name`."""
    owners, spelled = defaultdict[str, set[str]](set), dict[str, str]()
    for location in sorted(locations.values(), key=lambda location: location.name):
        owners[location.name.lower()].update(filter(None, [location.owner]))
        spelled.setdefault(location.name.lower(), location.name)
    names = {}
    for folder, location in locations.items():
        key = location.name.lower()
        names[folder] = f"{location.owner}/{spelled[key]}" if location.owner and len(owners[key]) > 1 else spelled[key]
    return names


def _common_folder(top: Path) -> Path | None:
    """Returns the git folder that a checkout shares with its worktrees."""
    own = top / ".git"
    if (link := _text(own)).startswith("gitdir:"):
        own = top / link.removeprefix("gitdir:").strip()
    if not (is_local_folder(str(own)) and os.path.isfile(own / "HEAD")):
        return None
    return Path(os.path.realpath(own / _text(own / "commondir").strip()))


def _name_and_owner(common: Path, hops: int) -> tuple[str, str]:
    remotes = {name: url.strip() for name, url in reversed(_REMOTE.findall(_text(common / "config")))}
    only_url = next(iter(remotes.values())) if len(remotes) == 1 else ""
    url = (remotes.get("origin") or remotes.get("upstream") or only_url).removeprefix("file://")
    name, owner = _last_two(url)
    if not name:
        return folder_name(common), ""
    if _HOSTED.match(url):
        upstream = _last_two(remotes.get("upstream", ""))
        return upstream if upstream[0] == name else (name, owner)  # a fork is its upstream's
    cloned = Path(os.path.normpath(common.parent / url))
    top = cloned.parent if cloned.name == ".git" else cloned
    first = _common_folder(top) if is_local_folder(str(cloned)) else None
    return _name_and_owner(first, hops - 1) if first and hops else (folder_name(cloned), "")


def _last_two(url: str) -> tuple[str, str]:
    """Returns a remote's repo and its owner. Any login stands before an `@`, and is left behind."""
    *_, owner, name = ["", *re.split("[/:]", url.rpartition("@")[2].partition("?")[0].rstrip("/"))]
    return name.removesuffix(".git"), owner.lower()


def folder_name(git_folder: Path) -> str:
    return git_folder.parent.name if git_folder.name in (".git", ".bare") else git_folder.name.removesuffix(".git")


def _text(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8", errors="replace") if file.is_file() else ""
    except OSError:
        return ""
