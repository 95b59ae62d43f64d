"""Answers, and the refusals that become them."""

import inspect
from typing import Any, ClassVar, Literal, TypeAlias

import pydantic_core
from msgspec import Struct
from pydantic.alias_generators import to_camel, to_snake

Strategy: TypeAlias = Literal["fix_request", "no_retry", "backoff", "contact_support"]


class Answer(Struct, array_like=True, gc=False):
    """A status and its JSON, before a dialect wraps them: data below 400, a refusal from there."""

    status: int
    body: bytes


class Refusal(Exception):
    """A rule says no: `class OutOfStock(Refusal, status=409)`.

    The code is the class's name in snake_case, the message is its docstring, and keyword
    arguments become the details.
    """

    status: ClassVar[int] = 422
    code: ClassVar[str] = "refused"
    strategy: ClassVar[Strategy] = "fix_request"

    def __init_subclass__(
        cls, status: int = 422, code: str = "", strategy: Strategy | None = None
    ) -> None:
        cls.status = status
        cls.code = code or to_snake(cls.__name__)
        cls.strategy = strategy or ("fix_request" if status in (412, 422) else "no_retry")

    def __init__(self, message: str = "", /, *, retry_after: int = 1, **details: Any) -> None:
        self.message = message or inspect.cleandoc(type(self).__doc__ or self.code)
        self.retry_after = retry_after
        self.details = details

    def __str__(self) -> str:
        return self.message

    @property
    def is_a_rule(self) -> bool:
        """A rule of the write is logged, and may be stored. A check on the caller is neither."""
        checks = (PaymentRequired, InsufficientScope, KeyReused, RecordErased)
        return self.status < 429 and not isinstance(self, checks)

    def answer(self) -> Answer:
        body: dict[str, Any] = {
            "code": self.code,
            "message": self.message,
            "strategy": self.strategy,
        }
        if self.details:
            body["details"] = {to_camel(name): value for name, value in self.details.items()}
        if self.strategy == "backoff":
            body["retryAfter"] = self.retry_after
        return Answer(self.status, pydantic_core.to_json(body))


class InvalidRequest(Refusal, status=400, strategy="fix_request"):
    """The request is not valid."""

    @classmethod
    def at(cls, field: str, message: str) -> "InvalidRequest":
        return cls(f"{field}: {message}", errors={field: [message]})


class Unauthorized(Refusal, status=401):
    """Send a valid token as `Authorization: Bearer TOKEN`."""


class PaymentRequired(Refusal, status=402, strategy="contact_support"):
    """The workspace's plan does not include this."""


class InsufficientScope(Refusal, status=403):
    """The token lacks a scope that this request needs."""


class NotFound(Refusal, status=404):
    """There is no such record."""


class MethodNotAllowed(Refusal, status=405):
    """This path does not take this method."""


class RequestTimeout(Refusal, status=408, strategy="backoff"):
    """The request did not arrive in time."""


class AlreadyExists(Refusal, status=409):
    """Another record already has this value."""


class KeyInUse(Refusal, status=409, code="idempotency_key_in_use", strategy="backoff"):
    """A request with this key is still running."""


class RecordErased(Refusal, status=410, code="erased"):
    """The person whom this write concerned has been erased."""


class VersionMismatch(Refusal, status=412):
    """The record is not at the version that If-Match names."""


class PayloadTooLarge(Refusal, status=413, strategy="fix_request"):
    """The body is past its limit."""


class KeyReused(Refusal, code="idempotency_key_reused_with_different_payload"):
    """This key was already used for a different request."""


class RecordTooLarge(Refusal):
    """The record would grow past its limit."""


class TooManyRequests(Refusal, status=429, strategy="backoff"):
    """Too many requests in the last minute."""


class WorkspaceRateLimited(Refusal, status=429, strategy="backoff"):
    """The workspace has reached a limit for the last minute."""


class InternalError(Refusal, status=500, strategy="backoff"):
    """Something went wrong on our side. Retry with the same key."""


class ServiceUnavailable(Refusal, status=503, strategy="backoff"):
    """The service cannot take this request now. Retry with the same key."""


class Unprojected(Refusal, status=503, code="service_unavailable", strategy="backoff"):
    """This workspace's projections trail its log. An operator must rebuild them."""
