"""Four ways to guess, from a task's text alone, which files it will need."""

from collections.abc import Iterable

from harbour_tui.git.trees import Repo
from harbour_tui.pointers.cochange import CoChanges
from harbour_tui.pointers.mentions import named_files, named_symbols, path_tokens
from harbour_tui.pointers.source_index import SourceIndex

METHODS = ("named-paths", "import-neighbours", "symbol-grep", "co-change")
_COMMONEST_SYMBOL = 20  # files


class FileFinder:
    def __init__(self, repo: Repo, tasks: Iterable[str]) -> None:
        """Indexes the repo for the `tasks`, which are all the texts that it will be given."""
        self._repo, self._changes = repo, CoChanges(repo)
        self._sources = SourceIndex(repo, {symbol for task in tasks for symbol in named_symbols(task)})

    def guesses(self, task: str, base: str) -> dict[str, set[str]]:
        """Returns each method's guesses, among the files that exist at `base`."""
        files = self._repo.files(base)
        named = set(named_files(path_tokens(task), self._repo.name, files))
        matches = (self._sources.files_with(symbol, base) for symbol in named_symbols(task))
        found = (
            named,
            self._sources.neighbours(named, base),
            {path for paths in matches if len(paths) <= _COMMONEST_SYMBOL for path in paths},
            {other for path in named for other in self._changes.of(path, base) if other in files},
        )
        return dict(zip(METHODS, found, strict=True))
