"""Records to labels: shell commands, paths, beats, roles."""
