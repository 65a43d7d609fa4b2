"""What calls and their output mean, in the ways that several agents share."""
