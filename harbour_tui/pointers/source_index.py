"""What a commit's source files mention and import. Each version of a file is read once."""

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from harbour_tui.fleets.checkouts import file_kind
from harbour_tui.git.trees import Repo, blob_contents

_BLOBS_PER_BATCH = 500
_LARGEST_SOURCE = 2_000_000
_WORD = re.compile(r"\w+", re.ASCII)
Import = tuple[str, ...]  # the module paths that one import may mean, likeliest first

_SCRIPTS = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte")
_SCRIPT_IMPORT = re.compile(
    r"""\b(?:from|import|require)\s{0,9}\(?\s{0,9}["'](\.\.?(?:/[^"'\n]*)?|[@~]/[^"'\n]+)["']"""
)
_PYTHON_IMPORT = re.compile(r"^[ \t]*(?:from +([\w.]+) +)?import +(\([^()]*\)|[^\n;]+)", re.MULTILINE)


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


def imports_in(path: str, text: str) -> tuple[Import, ...]:
    """Returns the imports of a JavaScript, TypeScript or Python file."""
    if path.endswith(".py"):
        return tuple(_python_imports(text))
    return tuple((name,) for name in _SCRIPT_IMPORT.findall(text)) if path.endswith(_SCRIPTS) else ()


def _python_imports(text: str) -> Iterator[Import]:
    for package, listed in _PYTHON_IMPORT.findall(text):
        for part in re.sub(r"#.*", "", listed).strip("()").split(","):
            for name in part.split()[:1]:
                # `from a import b` means the module a.b if there is one.
                yield (f"{package.removesuffix('.')}.{name}", package) if package else (name,)


class ImportResolver:
    def __init__(self, files: Collection[str]) -> None:
        self._files = files

    def resolve(self, importer: str, meant: Import) -> str | None:
        places = self._python_places if importer.endswith(".py") else _script_places
        folder = posixpath.dirname(importer)
        return next((path for name in meant for path in places(folder, name) if path in self._files), None)

    def _python_places(self, folder: str, name: str) -> Iterator[str]:
        module = name.lstrip(".")
        dots = len(name) - len(module)
        for root in [posixpath.join(folder, *[".."] * (dots - 1))] if dots else ["", folder, *self._package_roots]:
            stem = posixpath.normpath(posixpath.join(root, *module.split(".")))
            yield from (f"{stem}.py", f"{stem}/__init__.py")

    @cached_property
    def _package_roots(self) -> list[str]:
        """Returns the folders that hold a top-level package, like `src`."""
        packages = {posixpath.dirname(path) for path in self._files if path.endswith("/__init__.py")}
        return sorted({posixpath.dirname(package) for package in packages} - packages)


def _script_places(folder: str, name: str) -> Iterator[str]:
    """Yields the files that an import may mean. `@/` and `~/` are the top or `src`, and `x.js` may be `x.ts`."""
    aliased = name[0] != "."
    for stem in [name[2:], f"src/{name[2:]}"] if aliased else [posixpath.normpath(posixpath.join(folder, name))]:
        yield stem
        for start in (re.sub(r"\.[cm]?jsx?$", "", stem), posixpath.normpath(f"{stem}/index")):
            yield from (start + suffix for suffix in _SCRIPTS)
