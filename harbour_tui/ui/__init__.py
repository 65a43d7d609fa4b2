"""The dashboard. It draws, and never computes a figure."""
