"""Every agent that is read. Only this module and `hosts` import one."""

from pathlib import Path

from harbour_tui.agents.agent import Agent
from harbour_tui.agents.claude_code.agent import ClaudeCode
from harbour_tui.agents.claude_code.tools import usual_tool_name as usual_tool_name
from harbour_tui.agents.codex.agent import Codex
from harbour_tui.agents.gemini.agent import Gemini
from harbour_tui.agents.opencode.agent import Opencode
from harbour_tui.agents.pi.agent import Pi

# In the order in which they are offered a file. Claude Code is last, as it takes any JSON lines that are left.
AGENTS: dict[str, Agent] = {agent.name: agent for agent in (Codex(), Pi(), Gemini(), Opencode(), ClaudeCode())}


def _by_title() -> list[Agent]:
    return sorted(AGENTS.values(), key=lambda agent: agent.title.lower())


def default_roots() -> list[Path]:
    return [root for agent in _by_title() for root in agent.default_roots()]


def is_on_disk(path: str) -> bool:
    return any(agent.holds(path) for agent in AGENTS.values())


def agent_titles() -> str:
    *others, last = (agent.title for agent in _by_title())
    return f"{', '.join(others)} or {last}" if others else last
