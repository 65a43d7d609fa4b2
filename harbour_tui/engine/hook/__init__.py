"""What the hook does as a session starts and ends."""
