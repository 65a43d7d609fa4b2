"""Turns the lines of a Claude Code transcript into records."""
