import random

import phonenumbers

from onceward.domains.contacts import InvalidPhone, e164, parse_e164


def outcome(read, text, region):
    try:
        return read(text, region)
    except InvalidPhone:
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
