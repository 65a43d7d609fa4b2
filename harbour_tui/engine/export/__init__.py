"""Reading and writing exports."""
