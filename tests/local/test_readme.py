"""The shell lines on the README's first screen work as written."""

import re
import shlex
import shutil
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def lay_out_clone(folder):
    """A clone that is set up already, as this one is by the time that its tests run."""
    (folder / "scripts").mkdir()
    shutil.copy(ROOT / "scripts/start", folder / "scripts")
    (folder / "scripts/setup").symlink_to(shutil.which("true"))
    (folder / ".venv").symlink_to(sys.prefix)


def test_the_first_screen_leads_from_a_clone_to_a_lead_its_replay_and_its_trace(machine):
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    start, session, *_ = re.findall(r"```sh\n(.*?)```", readme, re.DOTALL)
    lay_out_clone(machine.home)

    machine.up(command=shlex.split(start, comments=True))
    machine.environment["ONCEWARD_TOKEN"] = machine.token
    said = machine.shell("set -e\n" + session.replace("http://127.0.0.1:8080", machine.url))

    assert said.count("HTTP/1.1 201 Created") == 2
    assert said.lower().count("idempotent-replayed: true") == 1
    answers, _, trace = said.rpartition("ada@example.com")
    assert len(set(re.findall(r'"id":"(\w+)"', answers))) == 1
    assert re.search(r"x-request-id: (\w+)", answers)[1] in trace
    assert "create_lead" in trace
