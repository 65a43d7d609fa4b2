"""A session's words, read from its transcript when they are asked for. They are masked, and never stored."""
