"""What came of each piece of work, and what it cost."""
