"""The optional TOML settings file."""

import os
import re
import tomllib
from datetime import date
from pathlib import Path

import platformdirs

from harbour_tui.settings.errors import UserError
from harbour_tui.settings.model import DEFAULT_TIERS, DEFAULT_WEIGHTS, Settings
from harbour_tui.settings.prices import Price, Rates
from harbour_tui.settings.tables import Table
from harbour_tui.settings.text_files import read_text


def default_settings_path() -> Path:
    xdg = os.environ.get("XDG_CONFIG_HOME")
    folder = Path(xdg, "harbour-tui") if xdg else platformdirs.user_config_path("harbour-tui", appauthor=False)
    return folder / "settings.toml"


def load_settings(named: Path | None = None) -> Settings:
    """The settings in the named file, else in the user's own if there is one, else the defaults."""
    path = named or default_settings_path()
    if named is None and not path.is_file():
        return Settings()
    try:
        values = tomllib.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path}: not valid TOML: {error}") from None
    top = Table(values, str(path)).allow("bytes_per_token", "weights", "tiers", "prices", "aliases", "checkouts")
    weights = top.table("weights").allow(*Rates._fields)
    tiers, prices, aliases, checkouts = map(top.table, ("tiers", "prices", "aliases", "checkouts"))
    return Settings(
        weights=Rates(*(weights.number(kind, default) for kind, default in DEFAULT_WEIGHTS._asdict().items())),
        tiers=DEFAULT_TIERS | {name.lower(): tiers.number(name) for name in tiers.values},
        bytes_per_token=top.number("bytes_per_token", Settings.bytes_per_token, minimum=0.1),
        prices=tuple(price for model in prices.values for price in _prices(model, prices.table(model))),
        aliases={name: aliases.text(name) for name in aliases.values},
        checkouts={name: path.parent / os.path.expanduser(checkouts.text(name)) for name in checkouts.values},
    )


def _prices(model: str, table: Table) -> list[Price]:
    table.allow(*Rates._fields, "since", "long", "fast")
    pattern = rf"^{re.escape(model.lower())}(?:-\d{{8}})?$"
    try:
        since = date.fromisoformat(str(table.values.get("since", date.min)))
    except ValueError:
        raise table.mistake("since", "must be a date, like 2026-11-01") from None
    above, long_rates = None, None
    if "long" in table.values:
        long = table.table("long").allow(*Rates._fields, "above")
        above, long_rates = int(long.number("above")), _rates(long)
    prices = [Price(pattern, _rates(table), since, False, above, long_rates)]
    if "fast" in table.values:
        prices.append(Price(pattern, _rates(table.table("fast").allow(*Rates._fields)), since, fast=True))
    return prices


def _rates(table: Table) -> Rates:
    """Cache rates that are left out take the usual multiples of the input rate."""
    base = table.number("input")
    cached = (table.number(kind, base * getattr(DEFAULT_WEIGHTS, kind)) for kind in Rates._fields[2:])
    return Rates(base, table.number("output"), *cached)
