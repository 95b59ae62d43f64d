"""The fault test: clients write while things break, and a checker reads the log."""
