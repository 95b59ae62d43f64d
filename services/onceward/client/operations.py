"""A typed method for each operation that Onceward ships with."""

from onceward.client.core import Core


class Operations(Core):
    pass
