"""Trials: which work is in one, how much it takes, and what it shows."""
