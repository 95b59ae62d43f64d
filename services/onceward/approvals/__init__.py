"""Approvals: a sensitive write waits until another token allows it."""
