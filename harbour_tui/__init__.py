"""A terminal dashboard that shows where a fleet of coding agents spends its tokens."""
