"""Builds fleets from TOML. The bundled ones are the files in `bundled/`."""

import hashlib
import re
import tomllib
from functools import cache
from pathlib import Path

from harbour_tui.fleets.fleet import Fleet, Markers, Rule
from harbour_tui.fleets.paths import CheckoutRule
from harbour_tui.fleets.vocabulary import ACTS, BLOCKS, QUESTIONS
from harbour_tui.settings.tables import Table

PLAIN = "plain"
_BUNDLED = Path(__file__).with_name("bundled")
_BEAT_STARTS = ("prompt", "launch", "marker", "harbour")
_THINGS = ("ticket", "feedback", "instructions")
_EVENTS = ("dispatch",)
_RULE_KEYS = ("match", "act", "question", "block", "reads", "event")


@cache
def bundled_fleets() -> tuple[Fleet, ...]:
    """In the order they are tried. Plain is last, and takes whatever is left."""
    plain = _plain()
    others = (path for path in sorted(_BUNDLED.glob("*.toml"), reverse=True) if path.stem != PLAIN)
    return (*(parse_fleet(_table(path), plain) for path in others), plain)


@cache
def rules_stamp() -> str:
    """Changes whenever anything that labels a transcript does."""
    package = Path(__file__).parent.parent
    sources = [*package.glob("transcripts/*.py"), *package.glob("fleets/*.py"), *_BUNDLED.glob("*.toml")]
    sources += [package / "facts" / f"{name}.py" for name in ("rows", "thread_log", "reader", "settle")]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(sources))).hexdigest()[:16]


def _plain() -> Fleet:
    return parse_fleet(_table(_BUNDLED / f"{PLAIN}.toml"), None)


def _table(path: Path) -> Table:
    return Table(tomllib.loads(path.read_text(encoding="utf-8")), str(path))


def parse_fleet(table: Table, plain: Fleet | None) -> Fleet:
    """A fleet's own rules come first, then plain's."""
    table.allow("name", "recognise", "role", "ticket", "beats", "paths", "commands", "tools", "requests", "productive")
    role, ticket = table.table("role"), table.table("ticket")
    beats = table.table("beats").allow("start", "markers")
    paths = table.table("paths").allow("checkouts", "scratch")
    requests = table.table("requests").allow("base", "refusal", "routes")
    productive = table.table("productive")
    commands: dict[str, tuple[Rule, ...]] = {}
    for entry in table.tables("commands"):
        for program in entry.texts("program") or (entry.text("program"),):
            commands[program] = (*commands.get(program, ()), _rule(entry, "program"))
    for program, rules in plain.commands.items() if plain else ():
        commands[program] = commands.get(program, ()) + rules
    return Fleet(
        name=table.text("name"),
        recognise=_markers(table.table("recognise")),
        role=_markers(role, "role", "default"),
        default_role=role.text("default", table.text("name")),
        ticket=_markers(ticket, "ticket", "id"),
        ticket_id=_pattern(ticket, "id", r"\b[A-Z]+-\d+\b"),
        beats=beats.choice("start", _BEAT_STARTS, "marker" if "markers" in beats.values else "prompt"),
        beat_markers=beats.patterns("markers"),
        checkouts=tuple(
            CheckoutRule(_pattern(entry.allow("match", "repo"), "match"), entry.text("repo", ""))
            for entry in paths.tables("checkouts")
        ),
        scratch=paths.patterns("scratch"),
        commands=commands,
        tools=tuple(map(_rule, table.tables("tools"))),
        requests=tuple(map(_rule, requests.tables("routes"))),
        request_bases=requests.patterns("base"),
        refusals=requests.patterns("refusal"),
        productive={
            **(plain.productive if plain else {}),
            **{name: frozenset(productive.texts(name, ACTS)) for name in productive.values},
        },
    )


def _markers(table: Table, group: str | None = None, *other_keys: str) -> Markers:
    places = ("prompt", "hook", "cwd", "branch")
    table.allow(*places, *other_keys)
    return Markers(*(table.patterns(place, group) for place in places))


def _pattern(table: Table, key: str, default: str | None = None) -> re.Pattern[str]:
    source = table.text(key, default)
    return table.patterns(key)[0] if key in table.values else re.compile(source)


def _rule(table: Table, *other_keys: str) -> Rule:
    table.allow(*_RULE_KEYS, *other_keys)
    return Rule(
        _pattern(table, "match", ""),
        table.choice("act", ACTS),
        table.choice("question", QUESTIONS, "") or None,
        table.choice("block", BLOCKS, "") or None,
        table.choice("reads", _THINGS, "") or None,
        table.choice("event", _EVENTS, "") or None,
    )
