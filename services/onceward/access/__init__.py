"""Workspaces and tokens: who may do what."""
