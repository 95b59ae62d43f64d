"""The settings of the server commands. Each is read from `ONCEWARD_` and its name in capitals."""

from typing import Literal

from pydantic import Field, FilePath, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from onceward.errors import Problem
from onceward.local import instance

_PREFIX = "ONCEWARD_"
_SECRET_CHARACTERS = 32


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix=_PREFIX, env_ignore_empty=True, extra="ignore", frozen=True
    )

    database_url: SecretStr
    nats_url: SecretStr | None = None
    secret_key: SecretStr = Field(min_length=_SECRET_CHARACTERS)
    old_secret_key: SecretStr | None = None
    domains: str = ""

    key_ttl_seconds: float = Field(24 * 3600, gt=0)
    agent_key_ttl_seconds: float = Field(7 * 24 * 3600, gt=0)
    approval_window_seconds: float = Field(600, gt=0)
    write_deadline_seconds: float = Field(10, gt=0, le=60)
    trace_days: float = Field(30, gt=0, le=3650)

    host: str = "127.0.0.1"
    port: int = Field(8080, ge=0, le=65535)
    drain_seconds: int = Field(2, ge=0, le=300)
    public_url: str = ""
    trusted_proxies: str = ""
    allowed_origins: str = ""
    mcp_meta_prefix: str = "com.shortcutco"

    log_level: Literal["debug", "info", "warning", "error"] = "info"
    metrics_host: str = "127.0.0.1"
    metrics_port: int | None = Field(None, ge=1, le=65535)

    database_connections: int = Field(10, ge=4)
    database_prepared_statements: bool | None = None
    """Unless it is set, they are used where no pooler is in between."""
    nats_ca_file: FilePath | None = None
    nats_cert_file: FilePath | None = None
    nats_key_file: FilePath | None = None
    nats_credentials_file: FilePath | None = None
    stream_replicas: int = Field(1, ge=1, le=5)

    @property
    def base_url(self) -> str:
        """Where people reach the API. Never a request's Host header, which its sender chooses."""
        host = "127.0.0.1" if self.host in ("0.0.0.0", "::") else self.host
        return self.public_url.rstrip("/") or f"http://{host}:{self.port}"


def load(**overrides: object) -> Settings:
    """Read the environment, or else the instance that `onceward up` keeps."""
    found = {
        name.removeprefix(_PREFIX).lower(): value
        for name, value in instance.environment().items()
        if value
    }
    given = {name: value for name, value in overrides.items() if value is not None}
    try:
        return Settings.model_validate(found | given)
    except ValidationError as error:
        faults = [
            f"{_PREFIX}{str(fault['loc'][0]).upper()}: {fault['msg']}" for fault in error.errors()
        ]
        if "database_url" not in found:
            faults.append("Set these, or run `onceward up` to get a private instance.")
        raise Problem("\n".join(faults)) from None
