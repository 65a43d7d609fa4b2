"""Pure functions from figures to lines of inked text. Nothing here knows a widget."""
