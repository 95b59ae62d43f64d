"""What an operator sees of a running process. None of it holds customer data, tokens or keys."""
