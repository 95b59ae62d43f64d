"""The log and what is written to it: declarations, events, entries and the chain."""
