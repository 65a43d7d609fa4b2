"""Where the user's settings and store are. Finding out must not cost an import of polars."""

import os
from collections.abc import Callable
from pathlib import Path

from platformdirs import user_config_path, user_data_path


def default_settings_path() -> Path:
    return _folder("XDG_CONFIG_HOME", user_config_path) / "settings.toml"


def default_store_path() -> Path:
    return _folder("XDG_DATA_HOME", user_data_path) / "store"


def _folder(variable: str, usual: Callable[..., Path]) -> Path:
    """Returns our folder. The XDG variable counts on every system, though platformdirs ignores it on Windows."""
    return Path(xdg, "harbour-tui") if (xdg := os.environ.get(variable)) else usual("harbour-tui", appauthor=False)
