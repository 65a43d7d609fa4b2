"""The pieces that panes are built from."""
