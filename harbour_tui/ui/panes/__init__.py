"""The panes, each in its own folder."""
