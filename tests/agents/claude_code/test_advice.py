import pytest

from harbour_tui.agents.registry import AGENTS

CLAUDE = AGENTS["claude-code"]


def advice(wish, value, version):
    return CLAUDE.advice(wish, value, version, CLAUDE.read_set_up([]))


@pytest.mark.parametrize(
    ("version", "start"),
    [
        ("2.1.358", 'Set "promptCacheTtl": "1h"'),
        ("3.0.0-beta", 'Set "promptCacheTtl": "1h"'),
        ("2.1.108", 'Set "ENABLE_PROMPT_CACHING_1H": "1"'),
        ("2.1.37", 'Upgrade Claude Code to 2.1.243 or later, then set "promptCacheTtl"'),
        (None, "Upgrade Claude Code"),
    ],
)
def test_a_version_is_given_the_setting_that_it_has(version, start):
    assert advice("cache", "1h", version).action.startswith(start)


def test_no_window_is_offered_that_the_setting_would_refuse():
    assert advice("compact-at", "50000", "2.1.358") is None
    assert '"autoCompactWindow": 150000' in advice("compact-at", "150000", "2.1.358").action


@pytest.mark.parametrize(
    ("wish", "value", "version", "variable"),
    [
        ("cache", "1h", "2.1.358", "FORCE_PROMPT_CACHING_5M"),
        ("cache", "5m", "2.1.358", "CLAUDE_CODE_PROMPT_CACHE_TTL"),
        ("compact-at", "150000", "2.1.358", "CLAUDE_CODE_AUTO_COMPACT_WINDOW"),
        ("subagent-model", "haiku Explore", "2.1.240", "CLAUDE_CODE_SUBAGENT_MODEL"),
        ("subagent-model", "haiku Explore", "2.1.358", "CLAUDE_CODE_SUBAGENT_MODEL_FORCE"),
    ],
)
def test_a_variable_that_would_win_is_taken_out_and_put_back(monkeypatch, wish, value, version, variable):
    monkeypatch.setenv(variable, "0")
    assert variable not in advice(wish, value, version).action
    monkeypatch.setenv(variable, "1")
    action, undo = advice(wish, value, version)
    assert f"Take out {variable} in" in action and f"Put back {variable} in" in undo
