"""Which commits a session's edits went into."""
