import random

import phonenumbers
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter

from onceward.domains.contacts import Email, InvalidPhone, e164, parse_e164, parse_email

read_email = TypeAdapter(Email).validate_python


def outcome(read, *arguments):
    try:
        return read(*arguments)
    except (InvalidPhone, ValueError):
        return None


def typed(rng, region):
    """A number near one of the region's real ones, as someone might type it."""
    sort = rng.choice(
        [phonenumbers.PhoneNumberType.FIXED_LINE, phonenumbers.PhoneNumberType.MOBILE]
    )
    example = phonenumbers.example_number_for_type(region, sort) or phonenumbers.example_number(
        region
    )
    digits = list(phonenumbers.national_significant_number(example))
    for _ in range(rng.randrange(4)):
        place = rng.randrange(len(digits))
        digits[place : place + rng.choice([0, 1, 1, 1, 2])] = rng.choice("0123456789")
    for _ in range(rng.randrange(3)):
        digits.insert(rng.randrange(len(digits) + 1), rng.choice(" ()-."))
    country = example.country_code
    return rng.choice(["", "", "0", f"{country}", f"+{country}", f"+{country} 0"]) + "".join(digits)


def test_the_shortcut_for_ordinary_phones_agrees_with_the_library_in_every_region():
    rng, valid = random.Random(1), 0
    for region in sorted(phonenumbers.SUPPORTED_REGIONS):
        for _ in range(60):
            text = typed(rng, region)
            expected = outcome(parse_e164, text, region)
            assert outcome(e164, text, region) == expected, (region, text)
            valid += expected is not None
    assert valid > 5000


@given(st.from_regex(r"[aZ0_+.é-]{1,4}@[bY1.-]{1,5}\.(com|ORG|de|x|test)", fullmatch=True))
def test_the_shortcut_for_ordinary_emails_agrees_with_the_library(text):
    assert outcome(read_email, text) == outcome(parse_email, text)


@pytest.mark.parametrize(
    "text", ["ada@gmail", "ada@@example.com", "ada@example.com, bo@example.com"]
)
def test_a_slip_is_not_an_email(text):
    assert outcome(read_email, text) is None
