"""What a commit's source files mention and import. Each version of a file is read once."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from harbour_tui.fleets.checkouts import file_kind
from harbour_tui.git.blobs import blob_contents
from harbour_tui.git.trees import Repo
from harbour_tui.pointers.source_imports import Import, ImportResolver, imports_in

_BLOBS_PER_BATCH = 500
_LARGEST_SOURCE = 2_000_000
_WORD = re.compile(r"\w+", re.ASCII)


@dataclass(frozen=True)
class _SourceFile:
    symbols: frozenset[str] = frozenset()
    imports: tuple[Import, ...] = ()


class SourceIndex:
    """Indexes a repo for the `symbols` that will be asked about. They are matched here, so git never sees them."""

    def __init__(self, repo: Repo, symbols: Collection[str]) -> None:
        self._repo, self._symbols = repo, frozenset(symbols)
        self._read: dict[tuple[str, str], _SourceFile] = {}
        self._latest: tuple[str, dict[str, _SourceFile]] | None = None

    def files_with(self, symbol: str, commit: str) -> list[str]:
        return [path for path, source in self._sources(commit).items() if symbol in source.symbols]

    def neighbours(self, paths: Collection[str], commit: str) -> set[str]:
        """Returns the files that these import, and those that import them."""
        resolver, found = ImportResolver(self._repo.files(commit)), set[str]()
        for path, source in self._sources(commit).items() if paths else ():
            imported = {resolver.resolve(path, each) for each in source.imports}
            if path in paths:
                found.update(filter(None, imported))
            elif not imported.isdisjoint(paths):
                found.add(path)
        return found - set(paths)

    def _sources(self, commit: str) -> dict[str, _SourceFile]:
        if self._latest is None or self._latest[0] != commit:
            files = [each for each in self._repo.files(commit).items() if file_kind(each[0]) in ("code", "tests")]
            unread = [each for each in files if each not in self._read]
            for start in range(0, len(unread), _BLOBS_PER_BATCH):
                batch = unread[start : start + _BLOBS_PER_BATCH]
                for (path, blob), text in zip(batch, self._texts([blob for _, blob in batch]), strict=True):
                    self._read[path, blob] = _SourceFile(
                        self._symbols.intersection(_WORD.findall(text)), imports_in(path, text)
                    )
            self._latest = commit, {path: self._read[path, blob] for path, blob in files}
        return self._latest[1]

    def _texts(self, blobs: Sequence[str]) -> Iterator[str]:
        """Yields each blob's text, which is empty if it is missing, binary or too large to be written by hand."""
        for content in blob_contents(self._repo.checkout, blobs):
            yield "" if len(content) > _LARGEST_SOURCE or b"\0" in content else content.decode(errors="replace")
