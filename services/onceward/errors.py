"""The failure that a user can mend."""


class Problem(Exception):
    """Says what is wrong and what to do. The command line prints it without a traceback."""
