"""The fields that one operation takes from a file, and the headers that it knows them by."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from onceward.events.columns import Column, Columns, Joined, Split
from onceward.files.headers import key_of, unnumbered
from onceward.files.numbers import Numbers
from onceward.files.options import parse_rule
from onceward.files.problems import BadFile, listed, quoted
from onceward.files.values import Converters, Schema


@dataclass(frozen=True)
class Field:
    name: str
    schema: Schema
    rule: Column | Joined
    keys: frozenset[str]
    numbered: bool
    """Whether `Phone 2` is this field too. `Amount 2` is not, unless a domain says so."""

    @property
    def is_untyped(self) -> bool:
        """Whether it takes several kinds of value, so that only JSON can say which is meant."""
        return "type" not in self.schema

    @property
    def takes_objects(self) -> bool:
        return self.is_untyped or self.schema["type"] == "object"

    def answers_to(self, key: str) -> bool:
        return key in self.keys or (self.numbered and unnumbered(key) in self.keys)


def part_keys(group: str, part: Column) -> set[str]:
    return {key_of(group + alias) for alias in part.aliases}


class Vocabulary:
    def __init__(
        self, command: type[BaseModel], columns: Columns, extra: Sequence[str], rules: Sequence[str]
    ) -> None:
        schema = command.model_json_schema()
        self.definitions = schema.get("$defs", {})
        resolve = Converters(self.definitions, Numbers()).resolve
        properties = dict.fromkeys(extra, _TEXT) | resolve(schema).get("properties", {})
        declared = {key_of(name): rule for name, rule in columns.fields.items()}
        self.fields = {
            key_of(name): _field(name, resolve(each), declared.get(key_of(name)))
            for name, each in properties.items()
        }
        self.required: list[str] = list(
            dict.fromkeys([*extra, *resolve(schema).get("required", ())])
        )
        self.updates = "id" in extra
        self.one_of = [] if self.updates else self.named(columns.needs_one_of)
        self.leftovers = self.fields.get(key_of(columns.leftovers or ""))
        self.splits: list[tuple[Split, set[str]]] = [
            (split, set(map(key_of, split.aliases)))
            for split in columns.splits
            if len(self.named(split.fields)) == len(split.fields)
        ]
        self.rules = [parse_rule(rule) for rule in rules]
        self._mapped = {
            key_of(name): rule.field
            for rule in self.rules
            if rule.kind == "columns"
            for name in (rule.source, *rule.source.split(","))
        }
        self._check_rules()

    def named(self, names: Iterable[str]) -> list[Field]:
        return [self.fields[key] for key in map(key_of, names) if key in self.fields]

    def member(self, header: str) -> tuple[Field, str] | None:
        """The field and the name in a header such as `customFields.Source`."""
        owner, _, name = header.partition(".")
        field = self.fields.get(key_of(owner))
        return (field, name) if name and field and field.schema.get("type") == "object" else None

    def fields_of(self, header: str) -> list[Field]:
        """The fields that a column of this name would help to fill."""
        return self._fields_of(self._mapped.get(key_of(header), header))

    def missing(self, filled: Collection[str]) -> list[str]:
        """What a file lacks if it fills only these fields."""
        constants = [rule.field for rule in self.rules if rule.kind == "constant"]
        have = {*filled, *(field.name for name in constants for field in self._fields_of(name))}
        lacking = [name for name in self.required if name not in have]
        if self.one_of and have.isdisjoint(field.name for field in self.one_of):
            lacking.append(" or ".join(field.name for field in self.one_of))
        return lacking

    def suffices(self, headers: Iterable[str]) -> bool:
        filled = {field.name for header in headers for field in self.fields_of(header)}
        return bool(filled) and not self.missing(filled)

    def _fields_of(self, header: str) -> list[Field]:
        if member := self.member(header):
            return [member[0]]
        key = key_of(header)
        if found := [field for field in self.fields.values() if field.answers_to(key)]:
            return found
        return [f for split, keys in self.splits if key in keys for f in self.named(split.fields)]

    def _check_rules(self) -> None:
        for rule in self.rules:
            if rule.kind != "ignore" and not self._fields_of(rule.field):
                names = listed(field.name for field in self.fields.values())
                raise BadFile(f"map names the field {quoted(rule.field)}; the fields are {names}")


_TEXT: Schema = {"type": "string"}


def _field(name: str, schema: Schema, rule: Column | Joined | None) -> Field:
    keys = {key_of(name)}
    if isinstance(rule, Joined):
        parts = [part for line in rule.lines for part in line]
        keys.update(*(part_keys(group, part) for group in ("", *rule.groups) for part in parts))
    elif rule:
        keys.update(map(key_of, rule.aliases))
    numbered = isinstance(rule, Column) or schema.get("type") == "array"
    return Field(name, schema, rule or Column(), frozenset(keys), numbered)
