"""What a job needs to know of the operation that its rows run."""

from typing import cast

from pydantic.alias_generators import to_camel

from onceward.access.callers import Caller
from onceward.events.catalog import Catalog
from onceward.events.kinds import Kind
from onceward.events.models import Record
from onceward.events.operations import Decide, Operation
from onceward.events.refusals import InvalidRequest
from onceward.jobs.notices import FEATURE


def allowed(catalog: Catalog, caller: Caller, name: str) -> Operation:
    """Return the operation, or refuse a caller who may not run jobs of it."""
    if (operation := catalog.operations.get(name)) is None:
        raise InvalidRequest.at("operation", f"Should be one of {', '.join(catalog.operations)}")
    caller.require([FEATURE, operation.feature], [operation.scope])
    return operation


def kind_of(catalog: Catalog, operation: Operation) -> Kind:
    return catalog.kind_of_record[cast(type[Record], operation.answers[0])]


def unique_fields(catalog: Catalog, operation: Operation) -> list[str]:
    """Name the personal unique fields that a row may give."""
    kind = kind_of(catalog, operation)
    return [to_camel(name) for name in kind.unique if name in kind.record.personal_fields]


def on_a_record(rule: Decide) -> Operation:
    """Make one of an `Importing`'s rules runnable. It is served at no route."""
    return Operation(rule, "POST /records/{id}")
