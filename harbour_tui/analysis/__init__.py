"""Pure functions: frames in, a frame out."""
