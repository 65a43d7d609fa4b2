"""What may be kept, and what may leave this machine."""
