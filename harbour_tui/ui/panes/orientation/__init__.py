"""The Orientation pane."""
