"""MCP, in either dialect. Only `server` imports the SDK, and only once a client has come."""
