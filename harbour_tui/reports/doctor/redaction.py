"""Takes out of a path, or a message that holds one, what would say whose machine it is from."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from harbour_tui.text.display import safe
from harbour_tui.text.masking import mask

_ANY_HOME = re.compile(r"(?:\b[A-Za-z]:)?[/\\](?:Users|home)[/\\]([^/\\:]+)")
# Claude Code names a project's folder after its path, with a dash for all but letters and digits.
_NOT_IN_A_FOLDER_NAME = re.compile(r"[^A-Za-z0-9]")
_ANY_HOME_AS_A_NAME = re.compile(r"(?<=-Users-)[^-/\\\s:]+|(?<=-home-)[^-/\\\s:]+")
_CLOUD_ACCOUNT = re.compile(r"(?<=:)\d{12}(?=:)")


class Redactor:
    """Hides users' names, home folders and secrets in a text."""

    def __init__(self, folders: Iterable[str]) -> None:
        """Takes the folders where sessions ran, which can show the homes of other users and machines."""
        home = Path.home()
        homes = {str(home), os.path.realpath(home)} if home.name else set()
        names = {*map(os.path.basename, homes), *(found[1] for found in map(_ANY_HOME.match, folders) if found)}
        names -= {"home", "Users"}
        self._home = _any_of(homes)
        self._names = _any_of(names | {_NOT_IN_A_FOLDER_NAME.sub("-", name) for name in names})

    def __call__(self, text: str) -> str:
        text = self._home.sub("~", mask(safe(text)))
        text = _ANY_HOME.sub(lambda home: home[0].removesuffix(home[1]) + "USER", self._names.sub("USER", text))
        return _CLOUD_ACCOUNT.sub("ACCOUNT", _ANY_HOME_AS_A_NAME.sub("USER", text))

    def model(self, model: str) -> str:
        """Hides users only in the folders before a model's name, since the settings need the name as it is."""
        name = re.split(r"[/\\]", model)[-1]
        return self(model.removesuffix(name)) + _CLOUD_ACCOUNT.sub("ACCOUNT", mask(safe(name)))


def _any_of(words: set[str]) -> re.Pattern[str]:
    """Matches these as whole words, the longest first. A user named claude does not make `.claude` a secret."""
    choices = "|".join(map(re.escape, sorted(words, key=len, reverse=True))) or "(?!)"
    return re.compile(rf"(?<![^\W_])(?<![/\\]\.)(?:{choices})(?![^\W_])", re.IGNORECASE)
