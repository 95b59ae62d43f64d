"""Every domain and endpoint that this installation serves."""

import re
from collections.abc import Sequence

from onceward import erasure, installed, windows
from onceward.access import notices
from onceward.api import health, introspection, records, reports
from onceward.approvals import domain as approvals
from onceward.approvals import endpoints as approval_endpoints
from onceward.errors import Problem
from onceward.events import checks
from onceward.events.catalog import Catalog, Domain
from onceward.events.kinds import DeclarationError
from onceward.events.operations import Endpoint, Write
from onceward.history import endpoints as history
from onceward.jobs import controls as job_controls
from onceward.jobs import notices as job_notices
from onceward.jobs import queries as job_queries
from onceward.jobs import retention as job_retention
from onceward.tasks import endpoints as task_endpoints
from onceward.tasks import reports as report_tasks
from onceward.tasks import retention

_OWN_DOMAINS = [notices.domain, approvals.domain, job_notices.domain]


class Registry:
    def __init__(self, domains: Sequence[Domain] = ()) -> None:
        self.catalog = catalog = Catalog([*_OWN_DOMAINS, *installed.SHIPPED, *domains])
        endpoints: list[Endpoint] = [
            *catalog.operations.values(),
            *records.queries(catalog),
            *history.queries(catalog),
            *reports.queries(catalog),
            *introspection.ENDPOINTS,
            *health.ENDPOINTS,
            *approval_endpoints.ENDPOINTS,
            *job_controls.CONTROLS,
            *job_queries.QUERIES,
            *erasure.procedures(catalog),
            *task_endpoints.ENDPOINTS,
        ]
        routes = (re.sub(r"\{\w+\}", "{id}", f"{e.method} {e.path}") for e in endpoints)
        names = (endpoint.name for endpoint in endpoints)
        faults = [*checks.repeats("route", routes), *checks.repeats("operation", names)]
        faults += checks.repeats("window", [*(w.name for w in windows.ADMISSION), *catalog.windows])
        if faults:
            raise DeclarationError("\n".join(faults))
        self.endpoints = {endpoint.name: endpoint for endpoint in endpoints}
        self.writes = {e.name: e for e in endpoints if isinstance(e, Write)}
        self.features = {endpoint.feature for endpoint in endpoints} - {""}
        self.scopes = {endpoint.scope for endpoint in endpoints} - {""}
        tasks = [*retention.TASKS, *job_retention.TASKS, *report_tasks.TASKS]
        self.tasks = {task.name: task for task in tasks}
        self.windows = {window.name: window for window in windows.ADMISSION} | catalog.windows


def load(modules: str) -> Registry:
    """Add the domains of the modules that `ONCEWARD_DOMAINS` names."""
    try:
        return Registry(installed.named(modules))
    except DeclarationError as error:
        raise Problem(f"a domain is declared wrongly:\n{error}") from None
