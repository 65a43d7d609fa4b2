"""The remotes and pull requests that a session names: in a link, or in what a push or `gh pr create` printed."""

import re
from collections.abc import Sequence

from harbour_tui.agents.records import PullRequestLink, ToolResult
from harbour_tui.facts.rows import PullRequest
from harbour_tui.fleets.checkouts import Checkouts
from harbour_tui.text.masking import masked_name

_PUSHED_TO = re.compile(r"(?m)^To (?:(?:https?|ssh|git)://\S+/|[\w.@-]{2,}:(?:\S*/)?)([\w.-]{1,100}?)(?:\.git)?/?\s*$")
_OPENED = re.compile(r"(?m)^https?://[^/\s]+/([\w.-]{1,100}/[\w.-]{1,100})/pull/(\d{1,9})\s*$")
_READ_AT_EACH_END = 10_000  # a hook can print much before a push, and a later command after it


class RemoteTracker:
    def __init__(self) -> None:
        self.pull_requests: dict[tuple[str, int], PullRequest] = {}
        self.named_at: dict[tuple[str, int], int] = {}
        self.pushed_to: list[str] = []
        self.elsewhere: set[str] = set()  # names that belong to some other checkout than the session's first
        self.awaited: dict[str, bool] = {}  # by call, whether it ran in the session's first repo

    def on_call(self, key: str, cwd: str, checkouts: Checkouts) -> None:
        located = checkouts.locate(f"{cwd}/")
        self.awaited[key] = located is not None and located[0] == checkouts.repo

    def on_result(self, result: ToolResult) -> None:
        text = result.text
        if len(text) > 2 * _READ_AT_EACH_END:
            text = f"{text[:_READ_AT_EACH_END]}…{text[-_READ_AT_EACH_END:]}"
        pushed, opened = _PUSHED_TO.findall(text), _OPENED.findall(text)
        self.pushed_to += pushed
        for repo, number in opened:
            self.on_link(PullRequestLink(result.origin, repo, int(number)))
        if not self.awaited.pop(result.key):
            self.elsewhere.update(pushed, (repo.rpartition("/")[2] for repo, _ in opened))

    def on_link(self, link: PullRequestLink) -> None:
        found = PullRequest(masked_name(link.repo), link.number, masked_name(link.origin.branch))
        self.pull_requests.setdefault(found[:2], found)
        self.named_at.setdefault(found[:2], link.origin.at)


def pull_requests(files: Sequence[RemoteTracker]) -> tuple[PullRequest, ...]:
    return tuple({key: found for file in reversed(files) for key, found in file.pull_requests.items()}.values())


def pull_request_times(files: Sequence[RemoteTracker], folder_name: str | None) -> tuple[str, ...] | None:
    """Returns when each pull request of the session's own remote was first named, and its number."""
    own, times = remote_name(files, folder_name), dict[int, int]()
    for (repo, number), at in (item for file in files for item in file.named_at.items()):
        if repo.rpartition("/")[2] == own:
            times[number] = min(at, times.get(number, at))
    return tuple(sorted(f"{at} {number}" for number, at in times.items())) or None


def remote_name(files: Sequence[RemoteTracker], folder_name: str | None) -> str | None:
    """Returns the name of its first checkout's remote. A pull request comes first: a push may go to a fork."""
    names = [repo.rpartition("/")[2] for file in files for repo, _ in file.pull_requests]
    names += [masked_name(name) for file in files for name in file.pushed_to]
    own = [name for name in names if name and not any(name in file.elsewhere for file in files)]
    return folder_name if folder_name in own else next(iter(own), None)
