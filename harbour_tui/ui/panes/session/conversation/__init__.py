"""A session's conversation, which takes the place of its list of calls."""
