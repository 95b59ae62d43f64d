"""Everything that a domain of your own needs. docs/domains.md is the guide."""

from onceward.events.catalog import Domain
from onceward.events.context import Context
from onceward.events.kinds import DeclarationError, Kind, Unique
from onceward.events.models import Command, Event, Model, Personal, Record, Unchanged
from onceward.events.operations import Importing, Operation, Window
from onceward.events.refusals import AlreadyExists, InvalidRequest, NotFound, Refusal

__all__ = [
    "AlreadyExists",
    "Command",
    "Context",
    "DeclarationError",
    "Domain",
    "Event",
    "Importing",
    "InvalidRequest",
    "Kind",
    "Model",
    "NotFound",
    "Operation",
    "Personal",
    "Record",
    "Refusal",
    "Unchanged",
    "Unique",
    "Window",
]
