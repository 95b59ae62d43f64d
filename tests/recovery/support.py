"""What the recovery tests share."""

import itertools

from onceward import runtime
from onceward.settings import Settings
from tests.service import Service, eventually, key

_numbers = itertools.count()


class Serving(Service):
    """Starts as the server commands do, which also watch their connections."""

    @property
    def stream(self):
        return self.runtime.stream

    @property
    def jetstream(self):
        return self.apps[0].gateway.dispatcher.nats.jetstream()

    async def _runtime(self, stack, **settings):
        started = runtime.start(Settings(**self.options | settings), self.registry, wait=True)
        return await stack.enter_async_context(started)


def lead():
    return {"email": f"{next(_numbers)}@example.com"}


def outcome(response):
    return response.status_code, response.json()["error"]["details"]["outcome"]


async def readiness(client):
    response = await client.get(client.base_url.copy_with(path="/readyz"))
    assert response.status_code == (200 if response.json()["ready"] else 503)
    return response.json()


async def write_until_done(client, seconds=20):
    """Retry one new lead as a client should, and return the answer."""
    body = lead()

    async def done():
        response = await client.post("/leads", json=body, headers=key(body["email"]))
        assert response.status_code in (201, 409, 503), response.text
        return response.status_code == 201 and response

    return await eventually(done, seconds)
