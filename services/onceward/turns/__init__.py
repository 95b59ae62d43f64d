"""Deciding writes under a workspace's head lock, for live requests and jobs alike."""
