"""How one piece of logic serves both clients.

A method is a generator that yields what it wants done: a request, a pause, or items for its
caller. Each client does those things in its own way, and sends back the response.
"""

from collections.abc import (
    AsyncIterator,
    Callable,
    Coroutine,
    Generator,
    Iterable,
    Iterator,
)
from functools import update_wrapper
from types import MethodType
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec, TypeAlias, TypeVar, overload

from msgspec import Struct

from onceward.client.messages import Request, Response

if TYPE_CHECKING:
    from onceward.client import AsyncClient, Client

P = ParamSpec("P")
T = TypeVar("T")


class Pause(Struct):
    seconds: float


class Give(Struct, Generic[T]):
    items: Iterable[T]


class Drain(Struct, Generic[T]):
    """Give the items in each chunk of a download."""

    response: Response
    items_in: Callable[[bytes], Iterable[T]]


Steps: TypeAlias = Generator[Request | Pause, Any, T]
Stream: TypeAlias = Generator[Request | Pause | Give[T] | Drain[T], Any, None]


def advance(steps: Generator[T, Any, Any], outcome: object) -> T | StopIteration:
    """Hand over the outcome of one step, and return the next step or else the end."""
    try:
        return steps.send(outcome)
    except StopIteration as end:
        return end.with_traceback(None)


class _Method:
    def __init__(self, steps: Callable[..., Any], driver: str) -> None:
        def method(client: Any, /, *arguments: Any, **options: Any) -> Any:
            return getattr(client, driver)(steps(client, *arguments, **options))

        self._method = update_wrapper(method, steps)

    def _bind(self, client: object) -> Any:
        return self._method if client is None else MethodType(self._method, client)


class returning(_Method, Generic[P, T]):
    """Makes a method that returns its value on `Client`, and is awaited on `AsyncClient`."""

    def __init__(self, steps: Callable[Concatenate[Any, P], Steps[T]]) -> None:
        super().__init__(steps, "_run")

    @overload
    def __get__(self, client: "Client", owner: type) -> Callable[P, T]: ...
    @overload
    def __get__(
        self, client: "AsyncClient", owner: type
    ) -> Callable[P, Coroutine[Any, Any, T]]: ...
    def __get__(self, client: object, owner: type) -> Any:
        return self._bind(client)


class iterating(_Method, Generic[P, T]):
    """Makes a method for `for` on `Client`, and for `async for` on `AsyncClient`."""

    def __init__(self, steps: Callable[Concatenate[Any, P], Stream[T]]) -> None:
        super().__init__(steps, "_iterate")

    @overload
    def __get__(self, client: "Client", owner: type) -> Callable[P, Iterator[T]]: ...
    @overload
    def __get__(self, client: "AsyncClient", owner: type) -> Callable[P, AsyncIterator[T]]: ...
    def __get__(self, client: object, owner: type) -> Any:
        return self._bind(client)
