"""Our own settings, as the status line and the hook read them."""

import os
from collections.abc import Iterable

from harbour_tui.errors import UserError
from harbour_tui.settings.locations import default_settings_path
from harbour_tui.settings.model import Settings


def user_settings() -> Settings | None:
    """Returns the settings, or None if they cannot be used. Nothing may be kept then, since they might exclude it."""
    path = default_settings_path()
    if not (os.path.lexists(path) or os.path.lexists(f"{path}.txt")):
        return Settings()
    from harbour_tui.settings.file import load_settings  # its checks are slow to import

    try:
        return load_settings()
    except UserError:
        return None


def is_under(path: str, folders: Iterable[os.PathLike[str]]) -> bool:
    """Returns whether a path is in one of the folders, as either is spelt or where its links lead."""

    def spellings(given: str | os.PathLike[str]) -> set[str]:
        return {os.path.join(os.path.normcase(spell(given)), "") for spell in (os.path.abspath, os.path.realpath)}

    above = tuple(spelling for folder in folders for spelling in spellings(folder))
    return bool(path and above) and "\0" not in path and any(spelling.startswith(above) for spelling in spellings(path))
