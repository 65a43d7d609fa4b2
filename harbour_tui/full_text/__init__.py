"""A session's full text, read from its transcript when it is asked for. It is masked, and never stored."""
