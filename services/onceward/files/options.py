"""What a user can say about a file, where the file does not say it itself."""

import io
import re
from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, field_validator
from pydantic.alias_generators import to_camel

from onceward.files.limits import MAX_FILE_ROWS, MAX_MAP_RULES
from onceward.files.problems import quoted

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|"}

_RULE = re.compile(r"ignore:(?P<ignored>.+)|(?P<field>[^=]+?)(?P<sign>:?=)(?P<source>.+)", re.S)


class MapRule(NamedTuple):
    kind: Literal["columns", "constant", "ignore"]
    field: str
    source: str


def parse_rule(text: str) -> MapRule:
    match = _RULE.fullmatch(text.strip())
    if not match:
        raise ValueError(
            f"{quoted(text)} is not a rule; write FIELD=COLUMN, FIELD=COLUMN,COLUMN, "
            "FIELD:=CONSTANT or ignore:COLUMN"
        )
    if match["ignored"]:
        return MapRule("ignore", "", match["ignored"].strip())
    field, source = match["field"].strip(), match["source"].strip()
    return MapRule("constant" if match["sign"] == ":=" else "columns", field, source)


class FileOptions(BaseModel):
    """Options for reading a file. Most files need none."""

    model_config = ConfigDict(
        alias_generator=to_camel, populate_by_name=True, extra="forbid", frozen=True
    )

    map: Annotated[list[str], Field(max_length=MAX_MAP_RULES)] = Field(
        default=[],
        description="Rules: FIELD=COLUMN, FIELD=COLUMN,COLUMN, FIELD:=CONSTANT or ignore:COLUMN.",
    )
    encoding: str | None = Field(default=None, description="Such as utf-8 or windows-1252.")
    separator: str | None = Field(
        default=None, description="comma, semicolon, tab, pipe, or one character."
    )
    sheet: str | None = Field(default=None, description="The name of a workbook's sheet.")
    header_row: Annotated[int, Field(ge=0, le=MAX_FILE_ROWS)] | None = Field(
        default=None, description="The row with the column names, or 0 if there is none."
    )
    decimal: Literal["point", "comma"] | None = Field(
        default=None, description="The decimal mark, which settles numbers like 1,234."
    )

    @field_validator("map")
    @classmethod
    def _check_rules(cls, rules: list[str]) -> list[str]:
        for rule in rules:
            parse_rule(rule)
        return rules

    @field_validator("encoding")
    @classmethod
    def _check_encoding(cls, name: str | None) -> str | None:
        try:
            io.TextIOWrapper(io.BytesIO(), name or "utf-8")
        except LookupError:
            raise ValueError("unknown encoding; try utf-8, utf-16 or windows-1252") from None
        return name

    @field_validator("separator")
    @classmethod
    def _check_separator(cls, name: str | None) -> str | None:
        if name is None:
            return None
        separator = SEPARATORS.get(name.lower(), "\t" if name == r"\t" else name)
        if len(separator) != 1 or separator in '"\r\n\0':
            raise ValueError(f"must be one character, or one of {', '.join(SEPARATORS)}")
        return separator
