"""The optional TOML settings file."""

import os
import re
import tomllib
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

from voluptuous import All, Coerce, Invalid, Required

from harbour_tui.errors import UserError, suggest
from harbour_tui.settings.checks import (
    Check,
    choice,
    label,
    must,
    number,
    one_or_list,
    table,
    table_of,
    tables,
    validate,
)
from harbour_tui.settings.folders import FolderRule, expanded
from harbour_tui.settings.locations import default_settings_path
from harbour_tui.settings.model import (
    ALERT_KINDS,
    DEFAULT_TIERS,
    DEFAULT_WEIGHTS,
    AlertLimits,
    Budgets,
    Hook,
    LeverLimits,
    OwnFleet,
    Settings,
    StoreLimits,
    Team,
)
from harbour_tui.settings.prices import SERVICE_TIERS, Price, Rates, bundled_models, bundled_prices_of, prices_of
from harbour_tui.settings.query import MEASURES
from harbour_tui.text.files import read_text

_TYPING_MISTAKES = (
    (r"^```", "Leave out the lines of backticks."),
    (r"[“”‘’]", "Use straight quotes, not curly ones."),
    (r"[\u00a0\u2000-\u200b\u202f\u3000\ufeff]", "It has a no-break or invisible space: type the line again."),
    (r'=\s*"[^"]*\\', "Put a Windows path or a pattern in single quotes, where a backslash is only a backslash."),
    (r"=\s*[$€£\d][\d,. $]*(?:[kKM%]|[a-z]+)?\s*(?:#.*)?$", "Write a plain number, like 1200.5 or 100_000."),
    (r"=\s*\.\d", "Write a digit before the point, like 0.5."),
    (r"=\s*(?:True|False|TRUE|FALSE|yes|no)\s*$", "Write true or false."),
    (r"^\s*(?://|;)", "A comment starts with #."),
    (r"^\s*[\w-]+\s*:", "Write name = value, not name: value."),
    (r"^[^=\"'#]*(?:[^\x00-\x7f]|[/@]|\w \w)", "Put quotes around a name with more than letters, digits, - and _."),
    (r"=\s*\[?\s*[^\s\"'\[{\d+-]", "Put quotes around text."),
)
_LONGEST_SHOWN = 80


def load_settings(given: Path | None = None) -> Settings:
    """Returns the settings in the given file, else in the user's own if there is one, else the defaults.

    What the user's own file excludes stays excluded, whichever file is given.
    """
    settings = _read(given)
    if given is None:
        return settings
    try:
        exclude = tuple(dict.fromkeys((*settings.store.exclude, *_read(None).store.exclude)))
    except UserError as error:
        return replace(settings, store=replace(settings.store, unreadable=str(error)))
    return replace(settings, store=StoreLimits(exclude))


def _read(given: Path | None) -> Settings:
    path = Path(os.path.expanduser(given)) if given else default_settings_path()
    if given is None and not os.path.lexists(path):
        if os.path.exists(misnamed := f"{path}.txt"):
            raise UserError(f"{misnamed}: an editor has added .txt to its name. Rename it to {path.name}.")
        return Settings()
    return Settings(**validate(_schema(path), _parse_toml(read_text(path), str(path)), str(path)))


def _schema(path: Path) -> Check:
    amount, count = number(), _whole(1)
    percentile = All(amount, must(lambda value: 1 <= value <= 100, "must be from 1 to 100, like 90, not {:g}"))
    # In double quotes, C:\repos\tide is valid TOML for something else.
    unescaped = must(lambda text: min(text) >= " ", "reads as {!r}. Put a Windows path in single quotes")
    folder = All(label, unescaped, _explained(lambda text: path.absolute().parent / expanded(text)))
    rates = {Required(kind) if kind in ("input", "output") else kind: amount for kind in Rates._fields}
    price = {**rates, "since": _date, "long": table({**rates, Required("above"): amount})}
    price |= dict.fromkeys(SERVICE_TIERS, table(rates))
    switch = must(lambda value: isinstance(value, bool), "must be true or false, with no quotes, not {!r}")
    alerts = {
        "off": one_or_list(choice(ALERT_KINDS)),
        **dict.fromkeys(("least_history", "recent_calls", "orienting_calls", "result_tokens"), count),
        **dict.fromkeys(("failures", "rereads"), _whole(2)),
        **dict.fromkeys(("orienting_percentile", "result_percentile"), percentile),
        **dict.fromkeys(("bell", "desktop"), switch),
        "command": _command,
        "idle_window": _whole(0),
        **dict.fromkeys(("cache_warning_minutes", "long_job_minutes"), amount),
    }
    budgets = {"measure": choice(MEASURES), "session": amount, "ticket": amount, "day": amount}
    levers = dict.fromkeys(("own_base", "long_window", "pointer_budget"), count)
    store = {
        "exclude": one_or_list(All(label, unescaped, _explained(lambda text: FolderRule.parse(text, path.parent))))
    }
    is_name = re.compile(r"[^~$/\\:,]+(?:/[^/\\:,]+)?").fullmatch
    repo = All(label, str.strip, must(is_name, "must be one repo's name, like shop or acme/shop, not {!r}"))
    team = {"folder": folder, "name": label, "text": switch, "repos": one_or_list(repo)}
    ticket_key = must(re.compile("[A-Z][A-Z0-9]{1,9}").fullmatch, "must be the start of an id, like ENT, not {!r}")
    return table(
        {
            "weights": table(dict.fromkeys(Rates._fields, amount), lambda own: DEFAULT_WEIGHTS._replace(**own)),
            "tiers": All(table_of(amount), lambda own: DEFAULT_TIERS | {name.lower(): own[name] for name in own}),
            "bytes_per_token": number(0.1),
            "prices": All(table_of(_like_or(price)), _own_prices),
            "aliases": table_of(label),
            "people": All(table_of(label), lambda own: {user.strip().lower(): name for user, name in own.items()}),
            "ticket_keys": one_or_list(All(label, str.upper, ticket_key)),
            "checkouts": table_of(folder),
            "fleets": tables("fleets", lambda own: OwnFleet(own, str(path))),
            "alerts": table(alerts, lambda own: AlertLimits(**own)),
            "budgets": table(budgets, lambda own: Budgets(**own)),
            "levers": table(levers, lambda own: LeverLimits(**own)),
            "store": table(store, lambda own: StoreLimits(**own)),
            "team": table(team, lambda own: Team(**own)),
            "hook": table({"pointers": switch}, lambda own: Hook(**own)),
        }
    )


def _explained(check: Check) -> Check:
    """Wraps a check so that a ValueError keeps its words, which Voluptuous would drop."""

    def checked(value: Any) -> Any:
        try:
            return check(value)
        except ValueError as error:
            raise Invalid(str(error)) from None

    return checked


def _whole(least: int) -> Check:
    return All(number(least), must(float.is_integer, "must be a whole number, not {}"), Coerce(int))


def _command(value: Any) -> tuple[str, ...]:
    """Checks a command's words. Its error does not quote them, since one may be a token."""
    if not isinstance(value, list) or not all(isinstance(word, str) and "\0" not in word for word in value):
        raise Invalid('must be a list of words in quotes, like ["tee", "-a", "events.jsonl"], since no shell runs it')
    if value and not value[0].strip():
        raise Invalid("must start with the name of a program")
    return tuple(value)


def _date(value: Any) -> date:
    try:
        return date.fromisoformat(str(value))
    except ValueError:
        raise Invalid("must be a date, like 2026-11-01") from None


def _like_or(price: dict[Any, Any]) -> Check:
    alone = must(lambda own: len(own) == 1, "takes all its rates from the other model, so give no other key", "like")
    like, rates = All(alone, table({"like": label})), table({**price, "like": label})
    return lambda own: (like if isinstance(own, dict) and "like" in own else rates)(own)


def _own_prices(own: dict[str, dict[str, Any]]) -> tuple[Price, ...]:
    given = tuple(price for name in own if "like" not in own[name] for price in _prices(name, own[name]))
    return given + tuple(price for name in own if "like" in own[name] for price in _like(name, own[name], given))


def _like(model: str, own: dict[str, str], given: tuple[Price, ...]) -> list[Price]:
    """Returns the other model's prices: the user's own, and the table's for the days and tiers that those leave out."""
    other = own["like"]
    theirs = (*bundled_prices_of(other), *prices_of(other, given))
    if not theirs:
        known = suggest(other, sorted({*bundled_models(), *(price.model for price in given)}))
        raise Invalid(f"{other!r} has no rates of its own. {known}", [model, "like"])
    return [replace(price, pattern=_pattern(model)) for price in theirs]


def _pattern(model: str) -> str:
    return rf"^{re.escape(model.lower())}(?:-\d{{8}})?$"


def _prices(model: str, own: dict[str, Any]) -> list[Price]:
    usual = Price(model, _pattern(model), _rates(own), own.get("since", date.min))
    tiers = [replace(usual, rates=_rates(own[tier]), service_tier=tier) for tier in SERVICE_TIERS if tier in own]
    if long := own.get("long"):
        usual = replace(usual, long_above=int(long["above"]), long_rates=_rates(long))
    return [usual, *tiers]


def _rates(own: dict[str, float]) -> Rates:
    """Returns the rates. A cache rate that is left out takes its usual multiple of the input rate."""
    return Rates(*(own.get(kind, own["input"] * weight) for kind, weight in DEFAULT_WEIGHTS._asdict().items()))


def _parse_toml(text: str, where: str) -> dict[str, Any]:
    """Parses TOML, and for the slips that people make in typing it, says how to mend the line."""
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        cause, _, place = str(error).partition(" (at ")
        lines = text.rstrip("\n").split("\n")
        number = min(int(found[1]), len(lines)) if (found := re.match(r"line (\d+)", place)) else len(lines)
        line = lines[number - 1].strip(" \t")[:_LONGEST_SHOWN]
        if "overwrite" in cause or "twice" in cause:
            advice = "This is set twice: keep one."
        else:
            advice = next((advice for slip, advice in _TYPING_MISTAKES if re.search(slip, line)), f"{cause}.")
        raise UserError(f"{where}:{number}: not valid TOML: `{line}`. {advice}") from None
