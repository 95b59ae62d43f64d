"""Checking a log without trusting the server that keeps it."""
