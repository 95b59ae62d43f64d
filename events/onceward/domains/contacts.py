"""Email addresses and phone numbers, each brought to its one spelling."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache, lru_cache
from typing import Annotated

import emval
import phonenumbers
from pydantic import AfterValidator, Field

from onceward.domain import Refusal

_validate_email = emval.EmailValidator(
    deliverable_address=False, allowed_special_domains=["test"]
).validate_email
# Most addresses are as plain as this, and the library has nothing to say against them.
_is_ordinary_email = re.compile(
    r"(?=.{,64}$)[\w+-]+(\.[\w+-]+)*@([a-z0-9]+(-[a-z0-9]+)*\.)+(com|org|net|edu|gov|[a-z]{2})",
    re.ASCII | re.IGNORECASE,
).fullmatch
_PUNCTUATION = str.maketrans("", "", " ().-")


class InvalidPhone(Refusal):
    """This is not a phone number. Give one in full, or with its country code, as +14065550100."""


def _email(text: str | None) -> str | None:
    if not (text := text and text.strip()):
        return None
    return text.lower() if _is_ordinary_email(text) else parse_email(text)


def parse_email(text: str) -> str:
    with suppress(SyntaxError, ValueError):
        email = _validate_email(text)
        if "." in email.domain_name:  # `ada@gmail` is valid, and is always a slip.
            return email.normalized.lower()
    raise ValueError("Not an email address, such as name@example.com")


def spell_email(text: str) -> str:
    """Return an address as it would be stored, and any other text as it is."""
    try:
        return _email(text) or text
    except ValueError:
        return text


def _phone(text: str | None) -> str | None:
    return (text and text.strip()) or None


Email = Annotated[str | None, Field(max_length=320), AfterValidator(_email)]
Phone = Annotated[str | None, Field(max_length=100), AfterValidator(_phone)]


def e164(text: str | None, region: str) -> str | None:
    """Return a phone number in E.164, or refuse it."""
    if text is None:
        return None
    country, ordinary = _ordinary_numbers(region)
    if match := ordinary(text.translate(_PUNCTUATION)):
        return country + match["national"]
    return parse_e164(text, region)


# A rule may run twice on one batch, and this is the slowest thing that it does.
@lru_cache(maxsize=4096)
def parse_e164(text: str, region: str) -> str:
    try:
        number = phonenumbers.parse(text, region)
    except phonenumbers.NumberParseException as error:
        raise InvalidPhone(field="phone") from error
    if not phonenumbers.is_valid_number(number):
        raise InvalidPhone(field="phone")
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)


@cache
def _ordinary_numbers(region: str) -> tuple[str, Callable[[str], re.Match[str] | None]]:
    """Match the region's own fixed and mobile numbers, where no digit could be a prefix.

    Most numbers are such. The library's patterns settle them in a twentieth of its parser's time.
    """
    plan = phonenumbers.PhoneMetadata.metadata_for_region(region)
    assert plan
    assert plan.general_desc
    prefixes = [plan.national_prefix_for_parsing, plan.international_prefix, str(plan.country_code)]
    sorts = [
        f"(?=(?:{'|'.join(f'.{{{n}}}' for n in sort.possible_length)})$)(?:{pattern})"
        for sort in (plan.fixed_line, plan.mobile)
        if sort and (pattern := sort.national_number_pattern)
    ]
    pattern = (
        rf"(?:\+{plan.country_code})?(?!{'|'.join(filter(None, prefixes))})"
        rf"(?=(?:{plan.general_desc.national_number_pattern})$)(?P<national>{'|'.join(sorts)})"
    )
    return f"+{plan.country_code}", re.compile(pattern, re.ASCII).fullmatch
