"""Email addresses and phone numbers, each brought to its one spelling."""

from functools import lru_cache
from typing import Annotated

import emval
import phonenumbers
from pydantic import AfterValidator, Field

from onceward.domain import Refusal

_validate_email = emval.EmailValidator(deliverable_address=False).validate_email


class InvalidPhone(Refusal):
    """This is not a phone number. Give one in full, or with its country code, as +14065550100."""


def _email(text: str | None) -> str | None:
    if not (text := text and text.strip()):
        return None
    try:
        return _validate_email(text).normalized.lower()
    except (SyntaxError, ValueError) as error:
        raise ValueError("Not an email address, such as name@example.com") from error


def _phone(text: str | None) -> str | None:
    return (text and text.strip()) or None


Email = Annotated[str | None, Field(max_length=320), AfterValidator(_email)]
Phone = Annotated[str | None, Field(max_length=100), AfterValidator(_phone)]


# A rule may run twice on one batch, and this is the slowest thing that it does.
@lru_cache(maxsize=4096)
def e164(text: str | None, region: str) -> str | None:
    if text is None:
        return None
    try:
        number = phonenumbers.parse(text, region)
    except phonenumbers.NumberParseException as error:
        raise InvalidPhone(field="phone") from error
    # Most numbers are the region's own, and knowing the region halves the work.
    local = phonenumbers.is_valid_number_for_region(number, region)
    if not (local or phonenumbers.is_valid_number(number)):
        raise InvalidPhone(field="phone")
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
