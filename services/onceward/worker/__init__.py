"""The worker: it takes live requests from the queue, commits them, and replies."""
