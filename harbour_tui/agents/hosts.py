"""The agent that can run a status line and hooks. The registry imports every reader, which is too slow for those."""

from harbour_tui.agents.claude_code.host import messages, settings

NAME, TITLE = "claude-code", "Claude Code"

__all__ = ["NAME", "TITLE", "messages", "settings"]
