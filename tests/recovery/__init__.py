"""Coming back from each fault with no operator."""
