"""The columns that spreadsheets, CRMs, address books and ad forms give to a lead."""

import re
from collections.abc import Mapping

from onceward.domain import Column, Columns, Joined, Split
from onceward.domains.contacts import InvalidPhone, e164

_PLACEHOLDERS = frozenset({"-", "--", "—", "?", "n/a", "#n/a", "na", "nan", "none", "null"})
_EMAIL = re.compile(r"[^@\s]+@[^@\s.]+\.[^@\s]+")
_NAMED_EMAIL = re.compile(r"[^<>]*<([^<>]+)>")
_PHONE = re.compile(r"(?:\D*\d){7}")
_ROUNDED = re.compile(r"\+?\d(?:[.,]\d+)?[eE]\+?\d+")
_FLOAT = re.compile(r"\d{7,}[.,]00?")
_SUFFIXES = frozenset({"jr", "sr", "ii", "iii", "iv", "phd", "md", "esq"})
_PARTICLES = frozenset(
    {"al", "bin", "da", "de", "del", "della", "der", "di", "dos", "du", "la", "le", "van", "von"}
)


def _tidy_email(text: str) -> str:
    if text[-1] == ">" and (named := _NAMED_EMAIL.fullmatch(text)):
        return named[1]
    return "" if text.lower() in _PLACEHOLDERS else text


def _tidy_phone(text: str) -> str:
    if _ROUNDED.fullmatch(text):
        raise ValueError(
            f"a spreadsheet damaged this phone number by rounding it to {text}; "
            "format the column as text and enter the number again"
        )
    if _FLOAT.fullmatch(text):
        return text.rstrip("0")[:-1]
    return "" if text.lower() in _PLACEHOLDERS else text


def _is_phone(text: str, region: str) -> bool:
    try:
        return bool(e164(text, region))
    except InvalidPhone:
        return False


def _is_suffix(word: str) -> bool:
    return word.replace(".", "").lower() in _SUFFIXES


def _first_and_last(name: str) -> tuple[str, str]:
    last, comma, first = name.partition(",")
    if comma and not _is_suffix(first.strip()):
        return first.strip(), last.strip()
    words = name.split()
    start = len(words) - 1
    while start > 1 and (_is_suffix(words[start]) or words[start - 1].lower() in _PARTICLES):
        start -= 1
    start = max(start, 1)
    return " ".join(words[:start]), " ".join(words[start:])


def _split_name(name: str, found: Mapping[str, object]) -> dict[str, str]:
    first, last = found.get("firstName"), found.get("lastName")
    if first and last:
        return {}
    if first:
        return {"lastName": name.removeprefix(f"{first} ")} if name != first else {}
    if last:  # Beside "Surname", "Name" holds either the first name or the whole.
        rest = name.removesuffix(f" {last}").removeprefix(f"{last}, ")
        return {"firstName": rest} if name != last else {}
    return dict(zip(("firstName", "lastName"), _first_and_last(name), strict=True))


def _names(names: str, kinds: str = "") -> list[str]:
    """Each of the names, alone and with each kind before or after it."""
    plain = names.split(", ")
    pairs = [(kind, name) for kind in kinds.split() for name in plain]
    return [*plain, *(f"{a} {b}" for a, b in pairs), *(f"{b} {a}" for a, b in pairs)]


_WHOSE = "contact customer client lead person your"
_WHICH = f"{_WHOSE} primary main home personal work business office other secondary alternate"
_WHERE = "work home mobile other"

_FIRST_NAMES = "first name, given name, forename, fname, vorname, prénom, voornaam"
_LAST_NAMES = "last name, family name, surname, lname, nachname, apellido, apellidos, achternaam"
_EMAILS = "email, email address, email value, mail, courriel, correo, correo electrónico"
_PHONES = (
    "phone, phone number, phone no, phone value, telephone, telephone number, tel, telefon, "
    "teléfono, mobile, mobile phone, mobile number, mobile no, mobile phone number, cell, "
    "cell phone, cell number, cell phone number"
)
_STREETS = (
    "address, address 1, address line 1, line 1, street, street 1, street address, "
    "street address 1, full address, postal address, adresse, dirección, straße"
)
_UNITS = (
    "address 2, address line 2, line 2, street 2, street address 2, street address line 2, "
    "extended address, apartment, apt, suite"
)
_STATES = "state, province, region, state/province, state/region, province code, state code"
_POSTCODES = "zip, zip code, postcode, postal code, zip/postal code, zip/postcode, plz, code postal"

LEAD_COLUMNS = Columns(
    fields={
        "first_name": Column(["first", *_names(_FIRST_NAMES, _WHOSE)]),
        "last_name": Column(["last", "nom de famille", *_names(_LAST_NAMES, _WHOSE)]),
        "email": Column(
            [
                "email id",
                "e-mail-adresse",
                *_names(_EMAILS, _WHICH),
                *_names("person email", _WHERE),
            ],
            prefixes=("mailto:",),
            separator=re.compile(r":::|[;,\n](?=\s{0,4}[^@\s<]{1,64}@)"),
            tidy=_tidy_email,
            usable=_EMAIL.fullmatch,
        ),
        "phone": Column(
            [
                "contact number",
                "telefonnummer",
                *_names(_PHONES, _WHICH),
                *_names("person phone", _WHERE),
                "default address phone",
            ],
            prefixes=("p:", "tel:"),
            separator=re.compile(r":::|[;,\n](?=[\s+(]{0,6}\d[\d\s().-]{6})(?<!^\d,)"),
            tidy=_tidy_phone,
            usable=_PHONE.match,
            usable_in=_is_phone,
            unless_labelled=re.compile("fax|assistant", re.IGNORECASE),
        ),
        "address": Joined(
            lines=[
                [Column(_names(_STREETS))],
                [Column(_names(_UNITS))],
                [Column(_names("po box"))],
                [Column(_names("address 3, address line 3, street 3"))],
                [Column(_names("city, town, town/city, city/town, ort, stadt, ville, ciudad"))],
                [Column(_names(_STATES)), Column(_names(_POSTCODES), prefixes=("z:",))],
                [Column(_names("country, country/region"))],
            ],
            groups=_names(
                "address, address 1, address 2, mailing, home, business, work, service, "
                "billing, shipping, default address, other"
            ),
        ),
        "services_requested": Column(
            _names("service, services, service requested, requested service, requested services")
        ),
    },
    splits=[
        Split(_names("name, full name", _WHOSE), ("first_name", "last_name"), _split_name),
    ],
    leftovers="custom_fields",
    needs_one_of=("email", "phone"),
)
