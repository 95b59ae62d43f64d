"""Telling whether raw cells mention a person, however their email or phone was typed.

A mark is a 32-bit hash of something that may name a person. Marks only narrow a search.
"""

import re
import struct
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from zlib import crc32

import phonenumbers

FOUND_IN_CELLS = {"email", "phone"}
"""Unique fields whose values `marks_in` finds, in whichever column they stand."""

_WORDS = re.compile(r"""[^\s<>,;:"()\[\]|/\\]+""").findall
_BETWEEN_DIGITS = b" ().-/"
# However a number's country and trunk prefix are written, it ends in the same digits.
_TAIL_DIGITS = 7
_LONGEST_PHONE_DIGITS = 15
_NUMBERS = re.compile(rf"[0-9]{{{_TAIL_DIGITS},}}").findall
_E164 = re.compile(rf"\+[0-9]{{{_TAIL_DIGITS},}}").fullmatch


def marks_of(values: Iterable[str]) -> set[int]:
    return {crc32(value.strip().lower().encode()) for value in values}


def marks_in(cells: Sequence[str]) -> set[int]:
    """Return the marks of all that looks like an email or a phone."""
    names = _emails(cells)
    for number in _numbers(cells):
        names.append(number[-_TAIL_DIGITS:])
        if len(number) > _LONGEST_PHONE_DIGITS:  # Several numbers, which may end anywhere in it.
            names += [number[at : at + _TAIL_DIGITS] for at in range(len(number) - _TAIL_DIGITS)]
    return set(map(crc32, map(str.encode, names)))


def pack(marks: Collection[int]) -> bytes:
    return struct.pack(f">{len(marks)}I", *marks)


class Person:
    """Someone to erase: their records, and their emails, E.164 phones and other unique values."""

    def __init__(self, record_ids: Iterable[str], values: Iterable[str]) -> None:
        self.record_ids = frozenset(record_ids)
        self.values = frozenset(value.strip().lower() for value in values)
        phones = list(filter(_E164, self.values))
        self._national_numbers = [_national(phone) for phone in phones]
        tails = [phone[-_TAIL_DIGITS:] for phone in phones]
        self.marks = [pack([mark]) for mark in marks_of([*self.record_ids, *self.values, *tails])]

    def is_in(self, text: str) -> bool:
        return (
            text.strip().lower() in self.values
            or not self.values.isdisjoint(_emails([text]))
            or any(own in number for number in _numbers([text]) for own in self._national_numbers)
        )


def _emails(cells: Sequence[str]) -> list[str]:
    text = unicodedata.normalize("NFC", "\n".join([cell for cell in cells if "@" in cell]))
    return [word.strip(".'") for word in _WORDS(text.lower()) if "@" in word]


def _numbers(cells: Sequence[str]) -> list[str]:
    # Typographic spaces and dashes go with all else that is not ASCII.
    plain = "\n".join(cells).encode("ascii", "ignore")
    return _NUMBERS(plain.translate(None, _BETWEEN_DIGITS).decode())


def _national(phone: str) -> str:
    try:
        return str(phonenumbers.parse(phone).national_number)
    except phonenumbers.NumberParseException:
        return phone[1:]
