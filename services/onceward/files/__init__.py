"""Reads CSV, TSV, JSON Lines, JSON and xlsx as people bring them: start at `table.open_table`."""
