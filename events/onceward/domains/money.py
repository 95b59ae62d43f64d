"""Amounts and currencies."""

from typing import Annotated

from pydantic import Field, StringConstraints

from onceward.events.limits import AMOUNT_MINOR_UNITS

Amount = Annotated[int, Field(gt=0, le=AMOUNT_MINOR_UNITS)]
Currency = Annotated[str, StringConstraints(pattern=r"^[A-Za-z]{3}$", to_upper=True)]
