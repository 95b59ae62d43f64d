"""The `onceward` command, run in a folder of its own with a token for every scope."""

import asyncio
import json
import sys

import pytest


class Shell:
    def __init__(self, service, token, folder):
        self.service, self.token, self.folder = service, token, folder

    async def __call__(self, *arguments, **options):
        """Return the exit status, the output and the errors."""
        options = {"token": self.token, "cwd": self.folder} | options
        return await self.service.command(*arguments, **options)

    async def json(self, *arguments, status=0, **options):
        ended, output, errors = await self(*arguments, "--json", **options)
        assert ended == status, errors
        return json.loads(output)

    async def spawn(self, *arguments, **options):
        pipes = {"stdout": asyncio.subprocess.PIPE, "stderr": asyncio.subprocess.PIPE}
        return await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", "onceward.cli", *arguments),
            env=self.service.environment(self.token) | {"TERM": "xterm", "TZ": "America/Denver"},
            cwd=self.folder,
            **pipes | options,
        )

    def write(self, name, text):
        (path := self.folder / name).write_text(text)
        return path


@pytest.fixture
def onceward(service, client, tmp_path):
    return Shell(service, client.token, tmp_path)
