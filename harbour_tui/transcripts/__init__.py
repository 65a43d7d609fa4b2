"""Files to records: discovery, reading lines, the Claude Code line format. Knows no fleet."""
