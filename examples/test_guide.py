"""The code in docs/domains.md, run as the one module that its blocks make up."""

import importlib
import re
import sys
from pathlib import Path

import pytest

from onceward import registry

GUIDE = (Path(__file__).parent.parent / "docs" / "domains.md").read_text(encoding="utf-8")
CODE = "\n\n".join(re.findall(r"^```python\n(.*?)^```", GUIDE, re.DOTALL | re.MULTILINE))


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guide")
    (folder / "library.py").write_text(CODE, encoding="utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        yield importlib.import_module("library")
    del sys.modules["library"]


@pytest.mark.parametrize("name", re.findall(r"^def (test_\w+)", CODE, re.MULTILINE))
def test_the_guides_own_tests_pass(library, name):
    getattr(library, name)()


def test_the_server_loads_the_guides_domain_with_the_routes_that_it_lists(library):
    served = {e.name: f"{e.method} {e.path}" for e in registry.load("library").endpoints.values()}
    listed = re.findall(r"^\| `(\w+)` \| `([A-Z]+ /\S+)` \|", GUIDE, re.MULTILINE)
    assert listed
    assert [(name, served.get(name)) for name, _ in listed] == listed
