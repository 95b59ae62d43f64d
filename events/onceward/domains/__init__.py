"""The domains that ship with Onceward. They are pure, and use only `onceward.domain`."""
