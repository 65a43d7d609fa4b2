"""What opens over a pane."""
