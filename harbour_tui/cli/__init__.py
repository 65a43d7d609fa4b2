"""Arguments to settings, then a report or the dashboard."""
