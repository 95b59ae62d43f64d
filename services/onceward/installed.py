"""The domains of an installation: those that are shipped, and those of `ONCEWARD_DOMAINS`."""

import importlib
import sys
from pathlib import Path

from onceward.domains import leads, passes, purchases
from onceward.errors import Problem
from onceward.events.catalog import Domain

SHIPPED = (leads.domain, passes.domain, purchases.domain)


def named(modules: str) -> list[Domain]:
    return [domain for name in modules.replace(",", " ").split() for domain in _domains_in(name)]


def _domains_in(name: str) -> list[Domain]:
    # As with `python -m`, a module may lie in the working folder. Last, so that it shadows nothing.
    if (folder := str(Path.cwd())) not in sys.path:
        sys.path.append(folder)
    try:
        if name.startswith("."):
            raise ModuleNotFoundError("it is a path")
        module = importlib.import_module(name)
    except ModuleNotFoundError as error:
        raise Problem(
            f"ONCEWARD_DOMAINS names {name!r}, which cannot be imported ({error}); "
            f"give a module's name, such as orders for orders.py in the working folder"
        ) from None
    if not (found := [value for value in vars(module).values() if isinstance(value, Domain)]):
        raise Problem(f'the module {name} has no domain; add `domain = Domain("name", ...)` to it')
    return found
