"""Numbers as people write them. One that can be read two ways is never guessed at."""

import math
import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal

from onceward.files.problems import quoted

_POINTS = {"point": ".", "comma": ","}
_ACCOUNTING_MINUS = re.compile(r"^\((.+)\)$|^(.+)-$")
_PATTERNS = {
    mark: re.compile(
        rf"([+-]?)(\d*|[1-9]\d{{0,2}}(?:[{group} '\u2019]\d{{3}})+)"
        rf"(?:[{_POINTS[mark]}](\d+))?([eE][+-]?\d{{1,3}})?"
    )
    for mark, group in (("point", ","), ("comma", "."))
}


@dataclass(frozen=True)
class Numbers:
    marks: tuple[str, ...] = ("point", "comma")
    """The decimal marks that the file may use."""
    trusted: str = ""
    """The characters that are the decimal mark where they could also group thousands."""

    def integer(self, text: str) -> int:
        if text.isdecimal() and len(text) < 19:
            return int(text)
        number = self._read(text)
        places = -int(number.as_tuple().exponent)
        if "e" in text.lower():
            raise ValueError(f"a spreadsheet rounded this number to {quoted(text)}; write it out")
        # "12.0" is how programs write 12, but "12.00" is a price and "12.000" may be thousands.
        if places > 1 or number != number.to_integral_value():
            hint = "; if the point groups thousands, give decimal=comma" if places == 3 else ""
            raise ValueError(f"{quoted(text)} must be a whole number, without decimals{hint}")
        if abs(number) >= 1 << 63:
            raise ValueError(f"{quoted(text)} is too large")
        return int(number)

    def real(self, text: str) -> float:
        number = float(self._read(text))
        if not math.isfinite(number):
            raise ValueError(f"{quoted(text)} is too large")
        return number

    def _read(self, text: str) -> Decimal:
        plain = unicodedata.normalize("NFKC", text).strip().replace("\u2212", "-")
        plain = _ACCOUNTING_MINUS.sub(r"-\1\2", plain)
        readings = {}
        for mark in self.marks:
            if (match := _PATTERNS[mark].fullmatch(plain)) and (match[2] or match[3]):
                sign, whole, fraction, exponent = match.groups("")
                digits = re.sub(r"\D", "", whole)
                readings[mark] = Decimal(f"{sign}0{digits}.{fraction}{exponent}")
                if fraction and _POINTS[mark] in self.trusted:
                    return readings[mark]
        if not readings:
            raise ValueError(f"{quoted(text)} is not a number")
        if len(set(readings.values())) > 1:
            raise ValueError(
                f"{quoted(text)} is {readings['point']} with decimal=point and "
                f"{readings['comma']} with decimal=comma; give that option"
            )
        return next(iter(readings.values()))
