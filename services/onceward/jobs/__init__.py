"""Jobs: files of commands, applied in order over time."""
