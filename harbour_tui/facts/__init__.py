"""The rows read from each session, and the frames that hold them."""
