"""What clients are written against."""
