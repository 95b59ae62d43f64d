"""Scheduled tasks. They run in the API process, and need no worker and no queue."""
