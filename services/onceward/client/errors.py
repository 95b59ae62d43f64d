"""What the client raises. Each is a `Problem`, so a command prints it without a traceback."""

from typing import TYPE_CHECKING, Any, Self

from onceward.errors import Problem

if TYPE_CHECKING:
    from onceward.client.models import Approval


class ClientError(Problem):
    """The base of all that the client raises."""

    key: str | None = None
    """A write's key. Sending the write again with it can never apply it twice."""


class BadArgument(ClientError, ValueError):
    """The call could not be sent as it was given."""


class NetworkError(ClientError):
    """No whole answer arrived, so a write may or may not have been applied."""

    @classmethod
    def at(cls, url: str, cause: BaseException) -> Self:
        first = cause
        while earlier := first.__cause__:
            first = earlier
        reason = getattr(first, "strerror", None) or str(first) or "timed out"
        error = cls(f"the connection to {url} failed ({reason})")
        error.__cause__ = cause
        return error


class ApiError(ClientError):
    """The server refused. The code is `unexpected_answer` where something else answered."""

    def __init__(
        self,
        status: int,
        code: str,
        message: str,
        details: dict[str, Any] | None = None,
        request_id: str = "",
        retry_after: int | None = None,
        replayed: bool = False,
    ) -> None:
        super().__init__(status, code, message)
        self.status = status
        self.code = code
        self.message = message
        self.details = details or {}
        self.request_id = request_id
        self.retry_after = retry_after
        self.replayed = replayed

    def __str__(self) -> str:
        request = f", request {self.request_id}" if self.request_id else ""
        return f"{self.message} ({self.status} {self.code}{request})"


class HeldForApproval(ClientError):
    """The write has not run. It is raised so that no caller can take it for one that has."""

    def __init__(self, approval: "Approval") -> None:
        super().__init__(approval)
        self.approval = approval

    def __str__(self) -> str:
        return f"{self.approval.summary}: held for approval at {self.approval.url}"
