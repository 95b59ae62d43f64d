"""The client's routes and types are not generated, so these hold them to the server's."""

import inspect
import json
import typing
from urllib.parse import parse_qsl, urlsplit

import msgspec
import pytest
from pydantic.alias_generators import to_camel

from onceward.api.routes import Routes
from onceward.client import Client
from onceward.client.core import Core
from onceward.client.models import Model
from onceward.client.operations import Operations
from onceward.events.models import Deleted
from onceward.registry import Registry

REGISTRY = Registry()
METHODS = {name for name in dir(Operations) if name not in dir(Core) and name[0] != "_"}
BUILT_ON = {
    "follow_events": "list_events",
    "follow_job": "get_job",
    "wait_for_job": "get_job",
    "wait_for_approval": "get_approval",
}
# These are for operators or are rarely wanted, and `call` reaches them.
UNTYPED = {
    *("list_tasks", "run_task", "get_health", "erase_purchase", "erase_reversal"),
    *(f"get_{kind}_history" for kind in ("pass_type", "spend", "reversal", "purchase")),
}
# Paging is the client's own business, and so is the way that a file or its rows travel.
UNOFFERED = {"cursor", "limit", "wait", "rows", "file"}


def parameters_of(method):
    hints = typing.get_type_hints(method)
    for name, parameter in list(inspect.signature(method).parameters.items())[1:]:
        if parameter.kind is parameter.VAR_KEYWORD:
            yield from typing.get_type_hints(typing.get_args(hints[name])[0])
        else:
            yield name


def first_request(name):
    """Return what a method sends when it is given every parameter."""
    method = inspect.unwrap(getattr(Operations, name))
    samples = {"source": b"email", "if_match": 1, "on_sent": None}
    arguments = {each: samples.get(each, "1") for each in parameters_of(method)}
    return next(method(Client("http://host", "token"), **arguments))


def test_every_operation_has_a_method_of_its_name():
    assert METHODS - BUILT_ON.keys() == REGISTRY.endpoints.keys() - UNTYPED


@pytest.mark.parametrize("name", sorted(METHODS))
def test_a_method_reaches_its_operation_and_offers_all_of_its_fields(name):
    request = first_request(name)
    url = urlsplit(request.url)
    routes = Routes(REGISTRY.endpoints.values())
    endpoint, in_path = routes.find(request.method, url.path.removeprefix("/v1"))
    assert endpoint.name == BUILT_ON.get(name, name)

    in_body = json.loads(request.body) if isinstance(request.body, bytes) else {}
    sent = {to_camel(field) for field in [*in_path, *dict(parse_qsl(url.query)), *in_body]}
    declared = {field.alias for field in endpoint.command.model_fields.values()}
    assert sent - UNOFFERED == declared.union(endpoint.parameters) - UNOFFERED


def shape(schema, definitions):
    """Reduce a JSON schema to its names and types."""
    if reference := schema.get("$ref"):
        return shape(definitions[reference.rpartition("/")[2]], definitions)
    if choices := schema.get("anyOf"):
        return sorted((shape(choice, definitions) for choice in choices), key=str)
    if fields := schema.get("properties"):
        return {name: shape(field, definitions) for name, field in fields.items()}
    if "items" in schema:
        return ("array", shape(schema["items"], definitions))
    return set(schema["enum"]) if "enum" in schema else schema.get("type")


def models_in(annotation):
    if isinstance(annotation, type) and issubclass(annotation, Model):
        yield annotation
    elif typing.get_origin(annotation) is not None:
        for argument in typing.get_args(annotation):
            yield from models_in(argument)


@pytest.mark.parametrize("name", sorted(METHODS - {"get_job_results"}))
def test_a_methods_answer_has_the_servers_fields_and_types(name):
    gives = typing.get_type_hints(getattr(Operations, name))["return"]
    ours = [msgspec.json.schema(model) for model in dict.fromkeys(models_in(gives))]
    endpoint = REGISTRY.endpoints[BUILT_ON.get(name, name)]
    answers = [Deleted] if endpoint.method == "DELETE" else endpoint.answers
    theirs = [model.model_json_schema(mode="serialization") for model in answers]
    assert [shape(each, each["$defs"]) for each in ours] == [
        shape(each, each.get("$defs")) for each in theirs
    ]
