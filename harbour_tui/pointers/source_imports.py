"""Which of a repo's files a JavaScript, TypeScript or Python file imports."""

import posixpath
import re
from collections.abc import Collection, Iterator
from functools import cached_property

Import = tuple[str, ...]  # the module paths that one import may mean, likeliest first

_SCRIPTS = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte")
_SCRIPT_IMPORT = re.compile(
    r"""\b(?:from|import|require)\s{0,9}\(?\s{0,9}["'](\.\.?(?:/[^"'\n]*)?|[@~]/[^"'\n]+)["']"""
)
_PYTHON_IMPORT = re.compile(r"^[ \t]*(?:from +([\w.]+) +)?import +(\([^()]*\)|[^\n;]+)", re.MULTILINE)


def imports_in(path: str, text: str) -> tuple[Import, ...]:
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
