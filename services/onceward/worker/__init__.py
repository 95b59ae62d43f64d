"""The worker: it decides commands under their workspace's head lock, and commits them."""
