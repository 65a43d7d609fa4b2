"""One name for a model, however its host spells it."""

import re

_SUFFIX = re.compile(r"(?:\[1m\]|@[\w-]*|-v\d+(?::\w+)+|:(?:beta|thinking|nitro|floor))+$")
_VENDOR = re.compile(r"^.*[^a-z0-9](?=claude-)|^(?:[a-z-]+[.:])+(?=[a-z]+-)")
_CLAUDE_RELEASE = re.compile(r"(?:-0)?(?:-\d{8}|-latest)?(?:-v\d+)?$")
_VERSION_FIRST = re.compile(r"^claude-([4-9](?:-\d)?)-([a-z]+)")
_REGIONAL_PROFILE = re.compile(r"(?:^|/)(?!global\.)[a-z-]+\.anthropic\.claude-")
_BEFORE_REGIONAL_PRICES = re.compile(r"claude-3|claude-(?:opus|sonnet)-4(?:-1)?$")


def plain_name(model: str) -> str:
    """Returns a model's own name: `claude-opus-4-6` for `us.anthropic.claude-opus-4-6-v1:0`, and so on."""
    name = _VENDOR.sub("", _SUFFIX.sub("", model.lower().rpartition("/")[2]))
    if name.startswith("claude-"):
        name = _CLAUDE_RELEASE.sub("", _VERSION_FIRST.sub(r"claude-\2-\1", name.replace(".", "-")))
    return name or model.lower()


def is_regional(model: str) -> bool:
    """Returns whether Bedrock charges more for it: a profile for one part of the world, of Claude 4.5 or later."""
    return bool(_REGIONAL_PROFILE.search(model.lower())) and not _BEFORE_REGIONAL_PRICES.match(plain_name(model))
