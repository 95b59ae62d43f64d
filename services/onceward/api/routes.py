"""Finding the endpoint for a method and a path."""

import re
from collections.abc import Iterable

from onceward.events.operations import Endpoint
from onceward.events.refusals import MethodNotAllowed, NotFound


class Routes:
    def __init__(self, endpoints: Iterable[Endpoint]) -> None:
        self._fixed: dict[str, dict[str, Endpoint]] = {}
        # Filed by first segment, so that a path is tried against a handful of patterns.
        self._patterns: dict[str, list[tuple[re.Pattern[str], Endpoint]]] = {}
        for endpoint in sorted(endpoints, key=lambda endpoint: len(endpoint.parameters)):
            if endpoint.parameters:
                pattern = re.compile(re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", endpoint.path))
                self._patterns.setdefault(_first(endpoint.path), []).append((pattern, endpoint))
            else:
                self._fixed.setdefault(endpoint.path, {})[endpoint.method] = endpoint

    def find(self, method: str, path: str) -> tuple[Endpoint, dict[str, str]]:
        methods = self._fixed.get(path, {})
        if method in methods:
            return methods[method], {}
        allowed = set(methods)
        for pattern, endpoint in self._patterns.get(_first(path), ()):
            if match := pattern.fullmatch(path):
                if endpoint.method == method:
                    return endpoint, match.groupdict()
                allowed.add(endpoint.method)
        if allowed:
            raise MethodNotAllowed(allow=sorted(allowed))
        raise NotFound("There is no such path.")


def _first(path: str) -> str:
    return path[1:].partition("/")[0]
