"""Builds fleets from TOML. The bundled ones are the files in `bundled/`; a user's are in the settings file."""

import hashlib
import re
import tomllib
from collections.abc import Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any, get_args

from voluptuous import ALLOW_EXTRA, All, Coerce, Invalid, Optional, Required, Schema

from harbour_tui.errors import suggest
from harbour_tui.fleets.checkouts import CheckoutRule
from harbour_tui.fleets.rules import CallRule, DispatchedRole, FleetRules, Markers, ResultRule, RoleGroup
from harbour_tui.fleets.vocabulary import ACTS, BLOCKS, EVENTS, QUESTIONS
from harbour_tui.settings.checks import (
    Check,
    choice,
    label,
    must,
    one_or_list,
    pattern,
    table,
    table_of,
    tables,
    text,
    validate,
)
from harbour_tui.settings.model import OwnFleet

# Must rise whenever the code reads or labels a transcript differently, so that stored sessions are labelled again.
RULES_VERSION = 3
PLAIN = "plain"
_BUNDLED = Path(__file__).with_name("bundled")
_PLACES = ("prompt", "hook", "cwd", "branch")
_NO_MARKERS = f"missing, so no session would match. Give one of: {', '.join(_PLACES)}"
_NO_BASE = "missing, so no route would match. Give a pattern for the start of the URLs"


@cache
def bundled_fleets() -> tuple[FleetRules, ...]:
    """Returns them in the order they are tried. Plain is last, and takes whatever is left."""
    plain = _bundled(_BUNDLED / f"{PLAIN}.toml", None)
    others = (path for path in sorted(_BUNDLED.glob("*.toml"), reverse=True) if path.stem != PLAIN)
    return (*(_bundled(path, plain) for path in others), plain)


def all_fleets(own: Sequence[OwnFleet]) -> tuple[FleetRules, ...]:
    """Returns the user's own fleets, which are tried first, and then the bundled ones."""
    bundled = {fleet.name: fleet for fleet in bundled_fleets()}
    fleets: dict[str, FleetRules] = {}
    check = All(
        partial(_fleet, plain=bundled[PLAIN]),
        must(lambda new: new.name not in fleets | bundled, "there is already a fleet named {.name!r}", "name"),
        must(lambda new: new.recognise != Markers(), _NO_MARKERS, "recognise"),
    )
    for at, written in enumerate(own):
        fleet = validate(check, written.values, written.file, "fleets", at)
        fleets[fleet.name] = fleet
    return (*fleets.values(), *bundled.values())


def rules_stamp(fleets: Sequence[FleetRules] = ()) -> str:
    """Changes whenever anything that labels a transcript does."""
    sources = "".join(fleet.source for fleet in fleets or bundled_fleets())
    return f"{RULES_VERSION}-{hashlib.sha256(sources.encode()).hexdigest()[:12]}"


def _bundled(path: Path, plain: FleetRules | None) -> FleetRules:
    fleet: FleetRules = validate(
        partial(_fleet, plain=plain), tomllib.loads(path.read_text(encoding="utf-8")), str(path)
    )
    return fleet


def _fleet(written: Mapping[str, Any], plain: FleetRules | None) -> FleetRules:
    """Builds a fleet, whose own rules come before plain's."""
    words = Schema({"words": table_of(pattern)}, extra=ALLOW_EXTRA)(written) if written.get("commands") else {}
    own = _schema(words.get("words", {}))(written)
    role, ticket, beats, paths, requests = (own.get(k, {}) for k in ("role", "ticket", "beats", "paths", "requests"))
    commands: dict[str, tuple[CallRule, ...]] = {}
    for entry in own.get("commands", ()):
        for program in entry["program"]:
            commands[program] = (*commands.get(program, ()), _rule(entry))
    for program, rules in plain.commands.items() if plain else ():
        commands[program] = commands.get(program, ()) + rules
    return FleetRules(
        name=own["name"],
        recognise=_markers(own.get("recognise", {})),
        role=_markers(role),
        named_roles=role.get("named", {}),
        default_role=role.get("default", own["name"]),
        role_groups=role.get("groups", {}),
        steps=role.get("steps", ()),
        short_roles=role.get("short", {}),
        dispatched_roles=tuple(DispatchedRole(**entry) for entry in role.get("dispatched", ())),
        title=own.get("title", "prompt"),
        ticket=_markers(ticket),
        ticket_calls=ticket.get("calls", ()),
        ticket_id=ticket.get("id", re.compile(r"\b[A-Z]+-\d+\b")),
        beats=_beat_start(beats),
        beat_markers=beats.get("markers", ()),
        checkouts=tuple(CheckoutRule(entry["match"], entry.get("repo", "")) for entry in paths.get("checkouts", ())),
        scratch=paths.get("scratch", ()),
        commands=commands,
        tools=tuple(map(_rule, own.get("tools", ()))),
        requests=tuple(map(_rule, requests.get("routes", ()))),
        request_bases=requests.get("base", ()),
        refusals=requests.get("refusal", ()),
        results=tuple(ResultRule(one["command"], one["match"], one["event"]) for one in own.get("results", ())),
        productive={**(plain.productive if plain else {}), **own.get("productive", {})},
        source=hashlib.sha256(ascii(written).encode()).hexdigest(),
    )


def _schema(words: Mapping[str, re.Pattern[str]]) -> Check:
    patterns = one_or_list(pattern)
    rule = {
        Required("act"): choice(ACTS),
        "question": _unless_empty(choice(QUESTIONS)),
        "block": _unless_empty(choice(BLOCKS)),
        "reads": _unless_empty(choice(("ticket", "feedback", "instructions"))),
        "event": _unless_empty(choice(EVENTS)),
    }
    says_which = must(
        lambda own: own.get("reads") in (None, "instructions") or "id" in own["match"].groupindex,
        "needs a group written (?P<id>...), to say which {[reads]} is read",
        "match",
    )
    programs = All(one_or_list(_program), must(len, "must not be empty"))
    command = {**rule, Required("program"): programs, Optional("match", default=""): partial(_with_words, words)}
    tool = {**rule, Required("match"): All(text, must(len, "must not be empty"), pattern)}
    route = table({**rule, Optional("match", default=""): pattern, "body": pattern}, says_which)
    result = {
        Required("command"): pattern,
        Required("match"): partial(pattern, group="id"),
        Required("event"): choice(EVENTS),
    }
    checkout = {Required("match"): pattern, "repo": _unless_empty(label, "")}
    requests = {"base": patterns, "refusal": patterns, "routes": tables("fleets.requests.routes", route)}
    ticket = {**_places("ticket"), "id": All(label, pattern), "calls": one_or_list(choice((*EVENTS, "read")))}
    dispatched = {
        Required("name"): label,
        Required("by"): label,
        Required("roles"): one_or_list(label),
    }
    role = {
        **_places("role"),
        "default": label,
        "named": table_of(table(_places(), _markers)),
        "groups": table(dict.fromkeys(get_args(RoleGroup), one_or_list(label))),
        "steps": one_or_list(label),
        "short": table_of(label),
        "dispatched": tables("fleets.role.dispatched", table(dispatched)),
    }
    marked = must(
        lambda own: (_beat_start(own) == "marker") == bool(own.get("markers")),
        'needed when start is "marker", and only then',
        "markers",
    )
    return table(
        {
            Required("name"): label,
            "title": choice(("prompt", "role")),
            "recognise": table(_places()),
            "role": table(role),
            "ticket": table(ticket),
            "beats": table({"start": choice(("prompt", "launch", "marker", "harbour")), "markers": patterns}, marked),
            "paths": table({"checkouts": tables("fleets.paths.checkouts", table(checkout)), "scratch": patterns}),
            "words": object,  # checked beforehand, since the commands need them
            "commands": tables("fleets.commands", table(command, says_which)),
            "tools": tables("fleets.tools", table(tool)),
            "requests": table(requests, must(lambda own: own.get("base") or not own.get("routes"), _NO_BASE, "base")),
            "results": tables("fleets.results", table(result)),
            "productive": table_of(All(one_or_list(choice(ACTS)), Coerce(frozenset))),
        }
    )


def _unless_empty(check: Check, default: str | None = None) -> Check:
    return lambda value: default if value == "" else check(value)


def _places(group: str | None = None) -> dict[str, Check]:
    return dict.fromkeys(_PLACES, one_or_list(partial(pattern, group=group)))


def _program(value: Any) -> str:
    """Returns a program's name, by which a command is known however its path is written."""
    if len(text(value).split()) != 1:
        raise Invalid(f"must be one word, not {value!r}. Its arguments go in match")
    return str(label(value.rpartition("/")[2].removesuffix(".exe")))


def _with_words(words: Mapping[str, re.Pattern[str]], value: Any) -> re.Pattern[str]:
    """Compiles a command's `match`, in which `{name}` stands for the piece of that name in [words]."""
    match = text(value)
    for name, word in words.items():
        match = match.replace(f"{{{name}}}", word.pattern)
    if unknown := re.search(r"(?<![\\N])\{([A-Za-z_][\w-]*)\}", match):
        raise Invalid(f"{unknown[0]} is not in words. {suggest(unknown[1], words)}")
    return pattern(match)


def _beat_start(beats: Mapping[str, Any]) -> str:
    return str(beats.get("start", "marker" if "markers" in beats else "prompt"))


def _markers(own: Mapping[str, Any]) -> Markers:
    return Markers(*(own.get(place, ()) for place in _PLACES))


def _rule(own: Mapping[str, Any]) -> CallRule:
    return CallRule(own["match"], own["act"], *map(own.get, ("question", "block", "reads", "event", "body")))
