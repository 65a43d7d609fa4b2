"""Where the store is. Finding out must not cost an import of polars."""

import os
from pathlib import Path

import platformdirs


def default_store_path() -> Path:
    xdg = os.environ.get("XDG_DATA_HOME")
    return (Path(xdg, "harbour-tui") if xdg else platformdirs.user_data_path("harbour-tui", appauthor=False)) / "store"
