"""How a domain says which columns of a file make up the fields of its commands.

A header matches an alias as a whole, whatever its case, accents, spaces and punctuation. A field
always answers to its own name, so most commands need no declaration at all.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Column:
    """A value that goes by several headers, which may be numbered (`Phone 2`).

    Of several such columns a field takes the row's first usable value; a list takes them all.
    """

    aliases: Sequence[str] = ()
    prefixes: tuple[str, ...] = ()
    """Marks that some exports put before a value, such as `p:`."""
    separator: re.Pattern[str] | None = None
    """What stands between several values in one cell."""
    tidy: Callable[[str], str] | None = None
    """Returns the value, or "" for a placeholder. Raises `ValueError` for a damaged one."""
    usable: Callable[[str], object] = bool
    """Whether a value is worth preferring to the row's other ones. It is not validation."""
    usable_in: Callable[[str, str], object] | None = None
    """A closer test to choose by, which is given the workspace's region too."""
    unless_labelled: re.Pattern[str] | None = None
    """Passes over `Phone 1 - Value` in rows whose `Phone 1 - Label` (or `Type`) matches."""


@dataclass(frozen=True)
class Joined:
    """A text made of parts: those of a line are joined by spaces, and the lines by commas."""

    lines: Sequence[Sequence[Column]]
    groups: Sequence[str] = ()
    """Words before a header (`Home City`, `Work City`) whose parts must not be mixed."""


@dataclass(frozen=True)
class Split:
    """A column that holds several fields, such as a full name."""

    aliases: Sequence[str]
    fields: Sequence[str]
    split: Callable[[str, Mapping[str, object]], Mapping[str, str]]
    """Given the cell and the fields that other columns gave, returns the missing fields."""


@dataclass(frozen=True)
class Columns:
    """Rules for fields, by name. Rules for fields that a command lacks are passed over."""

    fields: Mapping[str, Column | Joined] = field(default_factory=dict)
    splits: Sequence[Split] = ()
    leftovers: str | None = None
    """The text-to-text field that keeps, under its header, every cell that nothing else used."""
    needs_one_of: Sequence[str] = ()
    """A file of new records that has a column for none of these is refused whole."""
