"""What the log records of changes to workspaces and tokens."""

from datetime import datetime

from onceward.domain import Domain, Event


class WorkspaceSet(Event, type="workspace.set"):
    """The workspace's settings, whole, as it was created or changed."""

    plan: str
    region: str
    limits: dict[str, int]
    disabled: list[str]
    suspended: bool


class TokenCreated(Event, type="token.created"):
    name: str
    scopes: list[str]
    needs_approval: bool
    expires_at: datetime | None


class TokenScopesSet(Event, type="token.scopes_set"):
    scopes: list[str]


class TokenRevoked(Event, type="token.revoked"):
    pass


domain = Domain("access", notices=[WorkspaceSet, TokenCreated, TokenScopesSet, TokenRevoked])
