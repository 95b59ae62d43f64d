"""Tills sell, spend, reverse and retry at once, through two ingresses and two workers."""

import asyncio
import itertools
import random
from collections import Counter
from uuid import UUID

import pytest

from onceward import rebuilding, seats
from onceward.worker import writer
from tests.domains.wallet import analytics, data, pass_type, send

TILLS, STEPS = 12, 25
REFUSALS = {"insufficient_balance", "already_reversed"}


class Shop:
    def __init__(self, clients, types):
        self.clients, self.types = clients, types
        self.sent, self.refused = [], Counter()
        self.answers = {"sell": {}, "spend": {}, "reverse": {}}

    def choose(self, dice):
        """Few passes and recent spends, so that tills keep meeting on them."""
        passes, spends = (list(self.answers[what].values()) for what in ("sell", "spend"))
        uuid, roll = str(UUID(int=dice.getrandbits(128))), dice.random()
        if not passes or roll < 0.05:
            body = {"passTypeId": dice.choice(self.types), "amount": dice.randint(100, 600)}
            return "sell", "/passes", uuid, body
        if roll < 0.25:
            return dice.choice(self.sent)
        if spends and roll < 0.45:
            spend = dice.choice(spends[-4:])
            return "reverse", f"/passes/{spend['passId']}/spends/{spend['id']}/reverse", uuid, {}
        path = f"/passes/{dice.choice(passes[-2:])['id']}/spends"
        return "spend", path, uuid, {"amount": dice.randint(1, 150)}

    async def till(self, dice):
        for _ in range(STEPS):
            self.sent.append(request := self.choose(dice))
            senders = dice.sample(self.clients, dice.choice([1, 1, 2]))
            await asyncio.gather(*(self.see_through(client, *request) for client in senders))

    async def see_through(self, client, what, path, uuid, body):
        while "retry-after" in (response := await send(client, path, uuid, **body)).headers:
            assert response.status_code == 409, response.text
        answer = response.json()
        if response.is_success:
            assert self.answers[what].setdefault(uuid, data(response)) == answer["data"]
        else:
            self.refused[(answer.get("code") or answer["error"]["code"]).lower()] += 1

    def total(self, what, **match):
        answers = self.answers[what].values()
        return sum(answer["amount"] for answer in answers if match.items() <= answer.items())


@pytest.mark.parametrize("seed", [1, 2])
async def test_money_is_never_overspent_and_always_adds_up(start, monkeypatch, seed):
    service = await start(ingresses=2, workers=2)
    # A workspace normally has one worker. Here both get its commands, and meet on its head.
    in_turn = itertools.cycle(worker.seat for worker in service.workers)
    monkeypatch.setattr(seats, "seat_of", lambda *_: next(in_turn))
    writers, write = set(), writer.write
    monkeypatch.setattr(
        writer, "write", lambda runtime, r: writers.add(runtime) or write(runtime, r)
    )

    clients = [
        await service.client(ingress=n, prefix=prefix)
        for n in (0, 1)
        for prefix in ("/v1", "/agent/v1")
    ]
    shop = Shop(clients, [await pass_type(clients[0], currency) for currency in ("EUR", "USD")])
    tills = asyncio.gather(*(shop.till(random.Random(f"{seed}/{n}")) for n in range(TILLS)))
    while not tills.done():
        for totals in await asyncio.gather(analytics(clients[0]), analytics(clients[2])):
            assert all(
                sold - spent + back == left >= 0 for sold, spent, back, left in totals.values()
            )
    await tills

    assert len(writers) == 2
    assert set(shop.refused) == REFUSALS
    listed = {}
    for what, path in (("sell", "/passes"), ("spend", "/spends"), ("reverse", "/reversals")):
        listed[what] = data(await clients[0].get(path, params={"limit": 1000}), 200)
        answered = [answer["id"] for answer in shop.answers[what].values()]
        assert sorted(record["id"] for record in listed[what]) == sorted(answered)
    assert min(spend["balance"] for spend in listed["spend"]) >= 0
    assert len({reversal["spendId"] for reversal in listed["reverse"]}) == len(listed["reverse"])
    for pass_ in listed["sell"]:
        spent, returned = (shop.total(what, passId=pass_["id"]) for what in ("spend", "reverse"))
        assert pass_["balance"] == pass_["amount"] - spent + returned >= 0
    assert await analytics(clients[1]) == {
        currency: (
            *(shop.total(what, currency=currency) for what in shop.answers),
            sum(pass_["balance"] for pass_ in listed["sell"] if pass_["currency"] == currency),
        )
        for currency in {pass_["currency"] for pass_ in listed["sell"]}
    }
    assert (await rebuilding.run(service.runtime, "acme", mend=False)).examples == []
