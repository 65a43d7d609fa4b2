"""Claude Code's side of the status line and the hook. It must be quick to import."""
