"""The HTTP requests that a command makes, by `curl` or from an inline script."""

import re
from typing import NamedTuple

from harbour_tui.shell.heredocs import PLACEHOLDER
from harbour_tui.shell.paths import UNKNOWN
from harbour_tui.shell.runners import word_set
from harbour_tui.shell.simple_command import SimpleCommand

_BODY_OPTIONS = word_set("-d --data --data-raw --data-binary --data-urlencode --json -F --form")
_VALUED = word_set(
    """-H --header -o --output -w --write-out -u --user -m --max-time -A -b -c -e -D
    --connect-timeout --retry --unix-socket"""
)
_CLUSTER = re.compile(r"-([sSfLkiGvg]+)([XdHow].*)?")
_SCRIPT_CALLS_OUT = re.compile(r"urlopen|requests\.|httpx\.|fetch\(|https?\.(?:request|get)|axios|\bcurl\b")
_SCRIPT_METHOD = re.compile(r"""(?i)method["']?\s*[:=]\s*["'](\w+)|(?:requests|httpx|axios)\.(post|patch|put|delete)""")
_SCRIPT_URL = re.compile(r"""["'`]([^\s"'`]{0,300}/[^\s"'`]{1,300})""")


class HttpRequest(NamedTuple):
    method: str
    urls: list[str]  # a variable that could not be expanded stays as $NAME
    body_from_file: bool = False


def curl_request(command: SimpleCommand) -> HttpRequest:
    method, urls, bodies, as_query = "", [], [], False
    args = iter(command.args)
    for arg in args:
        if not arg.startswith("-"):
            urls.append(arg.replace(UNKNOWN, "$"))
            continue
        if cluster := _CLUSTER.fullmatch(arg):
            as_query = as_query or "G" in cluster[1]
            arg = f"-{cluster[2] or 's'}"
        option, equals, attached = arg.partition("=") if arg.startswith("--") else (arg[:2], "", arg[2:])
        if option in ("-X", "--request"):
            method = (attached or next(args, "")).upper()
        elif option in _BODY_OPTIONS:
            bodies.append(attached or next(args, ""))
        elif option in _VALUED and not (attached or equals):
            next(args, "")
        as_query = as_query or option == "--get"
    return HttpRequest(
        method or ("POST" if bodies and not as_query else "GET"),
        urls,
        any(_comes_from_file(body, command) for body in bodies),
    )


def _comes_from_file(body: str, command: SimpleCommand) -> bool:
    if body == "@-":
        source = command.source
        return bool(command.input_file or (source and source.heredoc is None and source.name in ("cat", "jq")))
    return body.startswith("@") or (f"{UNKNOWN}(cat " in body and PLACEHOLDER not in body) or "--rawfile" in body


def script_request(script: str) -> HttpRequest | None:
    if not _SCRIPT_CALLS_OUT.search(script):
        return None
    method = _SCRIPT_METHOD.search(script)
    return HttpRequest((method[1] or method[2]).upper() if method else "GET", _SCRIPT_URL.findall(script))
