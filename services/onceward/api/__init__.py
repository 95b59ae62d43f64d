"""The ingress: it checks each request, admits it, and waits for its answer."""
