"""Running the installed `onceward` command as a user does. It needs nothing from the checkout."""

import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from onceward.local.locks import wait_until
from onceward.local.ports import free_port

ONCEWARD = str(Path(sys.executable).with_name("onceward"))


class Machine:
    """A user's machine, with a home of its own and so a default data folder of its own."""

    def __init__(self, home):
        self.home = home
        self.data = home / ".local/share/onceward"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.environment = {"HOME": str(home), "PATH": os.environ["PATH"]}
        self.process = None
        self.token = None

    def shell(self, line):
        options = {"cwd": self.home, "env": self.environment, "text": True}
        return subprocess.check_output(["sh", "-c", line], **options)

    def run(self, *arguments, **variables):
        options = {"cwd": self.home, "env": self.environment | variables, "text": True}
        return subprocess.run([ONCEWARD, *arguments], capture_output=True, **options)

    def output(self, *arguments, **variables):
        result = self.run(*arguments, **variables)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def problem(self, *arguments, **variables):
        result = self.run(*arguments, **variables)
        assert result.returncode == 1, result.stdout + result.stderr
        assert "Traceback" not in result.stderr
        return " ".join(result.stderr.split())

    def up(self, *arguments, command=(ONCEWARD, "up")):
        """Start `onceward up`, and return what it prints once it is ready."""
        said = self.home / "up.txt"
        with said.open("w") as output:
            self.process = subprocess.Popen(
                [*command, "--port", str(self.port), *arguments],
                cwd=self.home,
                env=self.environment,
                stdout=output,
                stderr=output,
            )
        wait_until(lambda: "is ready" in said.read_text() or self.process.poll() is not None, 90)
        text = said.read_text()
        assert "Onceward is ready" in text, text
        if token := re.search(r"ONCEWARD_TOKEN=(\S+)", text):
            self.token = token[1]
        return text

    def stop(self, ending=signal.SIGTERM):
        if self.process is None:
            return None
        self.process.send_signal(ending)
        return self.process.wait(60)

    def create_lead(self, key):
        return httpx.post(
            f"{self.url}/v1/leads",
            headers={"Authorization": f"Bearer {self.token}", "Idempotency-Key": key},
            json={"email": f"{key}@example.com"},
            timeout=30,
            trust_env=False,
        )

    def assert_replays(self, key, original):
        again = self.create_lead(key)
        assert (again.status_code, again.content) == (201, original.content)
        assert again.headers["idempotent-replayed"] == "true"

    def state(self, folder=None):
        return json.loads(((folder or self.data) / "instance.json").read_text())


@pytest.fixture
def machine(tmp_path):
    machine = Machine(tmp_path)
    yield machine
    machine.stop()


@pytest.fixture(scope="module")
def shared_machine(tmp_path_factory):
    """A machine on which `onceward up` runs, and which each test leaves so."""
    machine = Machine(tmp_path_factory.mktemp("home"))
    try:
        machine.up()
        yield machine
    finally:
        machine.stop()
