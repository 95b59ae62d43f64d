"""Onceward's speed beside its peers. Run `scripts/bench`; docs/performance.md has the method."""
