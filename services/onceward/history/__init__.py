"""Reading the log: the feed, the past of a record, and the export."""
