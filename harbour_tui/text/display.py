"""Untrusted text as people read it. Shared by the reports and the dashboard."""

import re

# Whole escape sequences go, since what is left of one without its ESC is only noise.
_ESCAPE_SEQUENCE = re.compile(r"\x1b\[[0-?]{0,40}[ -/]{0,4}[@-~]|\x1b\][^\x07\x1b\n]{0,500}(?:\x07|\x1b\\)")
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_UNSAFE_IN_LINES = re.compile(_UNSAFE.pattern.replace("\x00-\x1f", "\x00-\x09\x0b-\x1f"))
_MODEL_NOISE = re.compile(r"^.*?claude-|-\d{8}$")
_HEADED = re.compile(r"(?:Implement the following plan: )?#{1,6} (?:Plan: )?(.+?)(?: #{1,6}(?: .*|…)?)?")


def safe(line: str) -> str:
    """Returns one line that cannot act on a terminal. All transcript text passes through here on its way out."""
    if line.isprintable():
        return line
    return _UNSAFE.sub("\ufffd", _ESCAPE_SEQUENCE.sub("", line).replace("\n", " ").replace("\t", " "))


def without_escapes(text: str) -> str:
    return _ESCAPE_SEQUENCE.sub("", text) if "\x1b" in text else text


def safe_lines(text: str) -> str:
    """Returns a text that cannot act on a terminal, with its line breaks kept."""
    plain = _ESCAPE_SEQUENCE.sub("", text).replace("\r\n", "\n").replace("\r", "\n").replace("\t", "    ")
    return plain if plain.replace("\n", "").isprintable() else _UNSAFE_IN_LINES.sub("\ufffd", plain)


def title_heading(title: str) -> str:
    """Returns the Markdown heading that a prompt starts with, as an approved plan does, or else the prompt."""
    return headed[1] if (headed := _HEADED.fullmatch(title)) else title


def model_name(model: str) -> str:
    return _MODEL_NOISE.sub("", model)
