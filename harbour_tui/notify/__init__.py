"""Tells a person who is away what has just happened. The dashboard and `status --follow` share it."""
