"""Decides, once for a file, which columns fill which fields."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from operator import itemgetter
from typing import Any

from onceward.events.columns import Column, Joined
from onceward.files import steps
from onceward.files.headers import RECORD_COLUMNS, is_export, key_of
from onceward.files.numbers import Numbers
from onceward.files.options import MapRule
from onceward.files.problems import BadFile, quoted
from onceward.files.steps import Address, Fields, Source, Step
from onceward.files.values import Converters
from onceward.files.vocabulary import Field, Vocabulary, part_keys


class ColumnMap:
    def __init__(
        self, headers: Sequence[str], vocabulary: Vocabulary, numbers: Numbers, region: str
    ) -> None:
        self._region = region
        self._headers = headers
        self._vocabulary = vocabulary
        self._converters = Converters(vocabulary.definitions, numbers)
        self._free = dict(enumerate(headers))
        """Columns that nothing has taken yet, by the name that they go by."""
        self._made: list[Callable[[list[str]], str]] = []
        self._steps: list[Step] = []
        self._ignored: list[int] = []
        self._constants: dict[str, str] = {}
        self.columns: dict[str, list[int]] = defaultdict(list)
        """For each field, or `field.member`, the columns that it may come from."""

        self._add_fields(self._apply_rules())
        self._add_splits()
        self._set_aside()
        self._left = [(at, headers[at]) for at in self._free]
        self._leftovers = vocabulary.leftovers.name if vocabulary.leftovers else None
        self._check_complete()

    def fields(self, cells: list[str]) -> Fields:
        """The fields that a row of the header's width gives. Raises `BadRow`."""
        if self._made:
            cells = cells + [make(cells) for make in self._made]
        fields: Fields = {}
        leftovers = {name: cells[at] for at, name in self._left if cells[at]} if self._left else {}
        for step in self._steps:
            step(cells, fields, leftovers)
        if leftovers and (name := self._leftovers):
            fields[name] = leftovers | fields[name] if name in fields else leftovers
        return fields

    def report(self) -> dict[str, Any]:
        return {
            "fields": {
                name: [self._headers[at] for at in columns]
                for name, columns in self.columns.items()
                if columns
            },
            "constants": self._constants,
            "leftoverField": self._leftovers,
            "leftovers": [name for _, name in self._left],
            "ignored": [self._headers[at] for at in sorted(set(self._ignored))],
        }

    def _apply_rules(self) -> dict[str, list[Source]]:
        """Follows the user's `map`, and returns the sources that it gives to each target."""
        given: dict[str, list[Source]] = defaultdict(list)
        for rule in self._vocabulary.rules:
            columns = [] if rule.kind == "constant" else self._find(rule.source)
            for at in columns:
                self._free.pop(at, None)
            if rule.kind == "ignore":
                self._ignored += columns
            elif member := self._vocabulary.member(rule.field):
                target = f"{member[0].name}.{member[1]}"
                given[target] += self._sources(target, rule, columns, " ")
            elif field := self._vocabulary.fields.get(key_of(rule.field)):
                joiner = ", " if isinstance(field.rule, Joined) else " "
                is_list = field.schema.get("type") == "array"
                given[field.name] += self._sources(
                    field.name, rule, columns, None if is_list else joiner
                )
            elif len(columns) == 1:  # An alias, as in `city=Ort`, renames the column.
                self._free[columns[0]] = rule.field
            else:
                raise BadFile(f"in map, {quoted(rule.field)} takes exactly one column")
        self._free = dict(sorted(self._free.items()))
        return given

    def _find(self, names: str) -> list[int]:
        """The column of this name or, failing that, the columns of these comma-separated names."""
        if names in self._headers:
            return [self._headers.index(names)]
        alike = [at for at, header in enumerate(self._headers) if key_of(header) == key_of(names)]
        if len(alike) == 1:
            return alike
        if "," in names:
            return [at for name in names.split(",") for at in self._find(name.strip())]
        raise BadFile(
            f"map names the column {quoted(names)}; the columns are {quoted(*self._headers)}"
        )

    def _sources(
        self, target: str, rule: MapRule, columns: list[int], joiner: str | None
    ) -> list[Source]:
        self.columns[target] += columns
        if rule.kind == "constant":
            self._constants[target] = rule.source
            self._made.append(lambda cells: rule.source)
            header = f"the constant for {target}"
        elif joiner and len(columns) > 1:
            pick = itemgetter(*columns)
            self._made.append(lambda cells: joiner.join(filter(None, pick(cells))))
            header = ", ".join(pick(self._headers))
        else:
            return [Source(at, self._headers[at]) for at in columns]
        return [Source(len(self._headers) + len(self._made) - 1, header)]

    def _take(self, target: str, at: int, rule: Column | None = None) -> Source:
        key = key_of(self._free.pop(at))
        self.columns[target].append(at)
        labels = {key.removesuffix("value") + word for word in ("label", "type")}
        label_at = None
        if rule and rule.unless_labelled:
            label_at = next((i for i, h in enumerate(self._headers) if key_of(h) in labels), None)
        return Source(at, self._headers[at], label_at)

    def _add_fields(self, given: dict[str, list[Source]]) -> None:
        for at, name in list(self._free.items()):
            if member := self._vocabulary.member(name):
                target = f"{member[0].name}.{member[1]}"
                if target not in given:
                    given[target] = [self._take(target, at)]
        for field in self._vocabulary.fields.values():
            if field.name in given:
                self._add_field(field, given[field.name])
            elif isinstance(field.rule, Joined):
                self._add_joined(field.name, field.rule)
            elif found := self._columns_for(field):
                self._add_field(field, [self._take(field.name, at, field.rule) for at in found])
        for target, sources in given.items():
            if member := self._vocabulary.member(target):
                field, key = member
                convert = self._converters.of(self._converters.member(field.schema, key))
                self._steps += [steps.member(field.name, key, each, convert) for each in sources]

    def _columns_for(self, field: Field) -> list[int]:
        def fits(name: str) -> bool:
            key = key_of(name)
            if self._vocabulary.fields.get(key, field) is not field:
                return False  # A field's own name beats another's alias.
            # A second "Amount" is a rival that must agree with the first, not an unknown column.
            return field.answers_to(key) or key_of(name.rpartition(" (")[0]) in field.keys

        return [at for at, name in self._free.items() if fits(name)]

    def _add_field(self, field: Field, sources: list[Source]) -> None:
        rule = field.rule if isinstance(field.rule, Column) else Column()
        if usable_in := rule.usable_in:
            rule = replace(rule, usable=lambda text: usable_in(text, self._region))
        convert = self._converters.of(field.schema)
        if convert and field.schema.get("type") == "array":
            step = steps.collect(field.name, sources, convert)
        elif len(sources) == 1 and not (convert or _has_rules(rule)):
            step = steps.copy(field.name, sources[0])
        else:
            keeps_rest = bool(self._vocabulary.leftovers) or rule.usable is not bool
            step = steps.first_usable(field.name, sources, rule, convert, keeps_rest)
        self._steps.append(step)

    def _add_joined(self, name: str, rule: Joined) -> None:
        parts = [part for line in rule.lines for part in line]
        found = [self._take_group(name, group, parts) for group in ("", *rule.groups)]
        plain, groups = found[0], list(filter(None, found[1:]))
        if plain and groups and plain.keys().isdisjoint(groups[0]):
            groups[0] |= plain  # As in "Mailing Address", "City", "Zip".
        elif plain:
            groups.insert(0, plain)
        addresses = [_as_lines(rule, group) for group in groups]
        if len(addresses) == 1 and len(groups[0]) == 1:
            source, part = addresses[0][0][0]
            if not _has_rules(part):
                self._steps.append(steps.copy(name, source))
                return
        if addresses:
            self._steps.append(steps.join(name, addresses))

    def _take_group(self, name: str, group: str, parts: list[Column]) -> dict[int, Source]:
        taken = {}
        for number, part in enumerate(parts):
            keys = part_keys(group, part) | ({key_of(group + name)} if number == 0 else set())
            for at, header in self._free.items():
                if key_of(header) in keys:
                    taken[number] = self._take(name, at)
                    break
        return taken

    def _add_splits(self) -> None:
        for rule, keys in self._vocabulary.splits:
            for at in [at for at, name in self._free.items() if key_of(name) in keys]:
                del self._free[at]
                for field in self._vocabulary.named(rule.fields):
                    self.columns[field.name].append(at)
                self._steps.append(steps.split(rule, Source(at, self._headers[at])))

    def _set_aside(self) -> None:
        """Ignores what an export adds to a record, and columns that have nowhere to go."""
        added = RECORD_COLUMNS if is_export(self._headers) else ()
        for at, name in list(self._free.items()):
            if name in added or not self._vocabulary.leftovers:
                self._ignored.append(at)
                del self._free[at]

    def _check_complete(self) -> None:
        filled = {target.partition(".")[0] for target in self.columns}
        if missing := self._vocabulary.missing(filled):
            raise BadFile(
                f"no column gives {' and '.join(missing)}; the columns are "
                f"{quoted(*self._headers)}. Name it with map, as in {missing[0].split()[0]}=COLUMN"
            )


def _has_rules(rule: Column) -> bool:
    return bool(rule.prefixes or rule.separator or rule.tidy or rule.unless_labelled)


def _as_lines(rule: Joined, sources: dict[int, Source]) -> Address:
    numbers = iter(range(sum(map(len, rule.lines))))
    lines = [
        [(sources[number], part) for part in line if (number := next(numbers)) in sources]
        for line in rule.lines
    ]
    return list(filter(None, lines))
