"""Everything that a domain of your own needs. docs/domains.md is the guide."""

from onceward.domain.scenarios import Scenario, Scenarios, id_of, new_id
from onceward.events.catalog import Domain
from onceward.events.columns import Column, Columns, Joined, Split
from onceward.events.context import Context
from onceward.events.kinds import DeclarationError, Kind, Unique
from onceward.events.models import Command, Event, Model, Personal, Record, Unchanged
from onceward.events.operations import Importing, Operation, Window
from onceward.events.refusals import AlreadyExists, InvalidRequest, NotFound, Refusal
from onceward.events.reports import Report

__all__ = [
    "AlreadyExists",
    "Column",
    "Columns",
    "Command",
    "Context",
    "DeclarationError",
    "Domain",
    "Event",
    "Importing",
    "InvalidRequest",
    "Joined",
    "Kind",
    "Model",
    "NotFound",
    "Operation",
    "Personal",
    "Record",
    "Refusal",
    "Report",
    "Scenario",
    "Scenarios",
    "Split",
    "Unchanged",
    "Unique",
    "Window",
    "id_of",
    "new_id",
]
