"""The typed methods, against a real service."""

import asyncio
from datetime import UTC, datetime

import pytest

from onceward.client import ApiError, HeldForApproval
from onceward.client.models import Customer, Lead


async def refusal_of(call):
    with pytest.raises(ApiError) as raised:
        await call
    return raised.value


async def test_a_replay_can_be_told_from_the_first_answer(api):
    first = await api.create_lead(first_name="Ada", phone="406 555 0100", key="clé €")
    again = await api.create_lead(first_name="Ada", phone="406 555 0100", key="clé €")
    assert (again, first.phone) == (first, "+14065550100")
    assert (first.reply.replayed, again.reply.replayed) == (False, True)
    assert again.reply.original_request_id == first.reply.request_id != again.reply.request_id
    assert (await api.get_key("clé €")).request_id == first.reply.request_id

    error = await refusal_of(api.create_lead(phone="+14065550100"))
    assert (error.status, error.code, error.details["id"]) == (409, "already_exists", first.id)
    assert (await api.get_request(error.request_id)).code == "already_exists"


async def test_a_lead_goes_through_its_life_and_leaves_a_history(api):
    lead = await api.create_lead(email="ada@example.com", custom_fields={"source_id": "fair"})
    lead = await api.update_lead(lead.id, last_name="King", if_match=lead.version)
    assert (lead.last_name, lead.custom_fields) == ("King", {"source_id": "fair"})
    assert (await refusal_of(api.delete_lead(lead.id, if_match=1))).code == "version_mismatch"
    assert await api.list_leads(email="ADA@example.com") == [lead]

    customer = await api.convert_lead(lead.id)
    more = await api.create_lead(email="ada@example.com", services_requested=["Mowing"])
    assert (type(lead), type(more), more.id) == (Lead, Customer, customer.id)

    history = await api.get_lead_history(lead.id)
    assert [each.type for each in history] == ["lead.created", "lead.updated", "lead.converted"]
    assert await api.get_lead(lead.id, as_of=history[1].time) == lead
    events = await api.list_events(type="customer.*")
    assert [each.type for each in events] == ["customer.created", "customer.services_added"]
    assert (await api.get_checkpoint()).position == events[-1].position

    following = asyncio.create_task(api.first(1, "follow_events", after=events[-1].position))
    assert customer.id in (await api.erase_customer(customer.id)).records
    assert (await following)[0].type == "record.erased"


async def test_money_moves_with_the_keys_that_the_client_makes(api):
    terms = await api.set_up_pass(name="Gift", currency="USD")
    pass_ = await api.sell_prepaid_pass(pass_type_id=terms.id, amount=500)
    spends = [await api.spend_pass_money(pass_.id, amount=200) for _ in range(2)]
    assert [spend.balance for spend in spends] == [300, 100]
    assert (await refusal_of(api.spend_pass_money(pass_.id, amount=200))).details["balance"] == 100
    assert (await api.reverse_pass_money_spend(pass_.id, spends[0].id)).balance == 300
    days = await api.get_pass_money_analytics(to=datetime.now(UTC).date())
    assert days[-1].outstanding == (await api.get_pass(pass_.id)).balance == 300

    sale = {"amount": 900, "currency": "USD", "source_reference": "till-1"}
    assert await api.record_purchase(**sale) == await api.record_purchase(**sale)
    assert len(await api.list_purchases()) == 1


async def test_a_held_write_is_raised_and_runs_once_it_is_approved(connect, service, api):
    agent = connect(service.url, (await service.client("leads:write", needs_approval=True)).token)
    lead = await agent.create_lead(email="ada@example.com")
    with pytest.raises(HeldForApproval) as raised:
        await agent.delete_lead(lead.id)
    approval = raised.value.approval
    assert await api.list_approvals(state="pending") == [approval]
    assert (await refusal_of(agent.run_approval(approval.id))).code == "approval_pending"
    assert await api.get_lead(lead.id) == lead

    await api.approve_approval(approval.id)
    assert (await agent.wait_for_approval(approval.id)).state == "approved"
    assert (await agent.run_approval(approval.id)).data == {"id": lead.id, "deleted": True}


async def test_a_job_is_uploaded_followed_read_and_undone(api):
    rows = [{"email": f"p{n}@example.com", "address": "x" * 500} for n in range(1_100)]
    job = await api.create_job([*rows, {"email": "nobody"}], start_at=datetime.now(UTC))
    *_, job = await api.follow_job(job.id)
    assert (job.state, job.counts.applied, job.counts.failed) == ("done", 1_100, 1)

    results, leads = await api.get_job_results(job.id), await api.list_leads()
    assert [result.row for result in results] == list(range(1, 1_102))
    assert {lead.id: lead.email for lead in leads} == {r.id: r.cells["email"] for r in results[:-1]}
    assert await api.get_job_results(job.id, outcome="failed") == results[-1:]

    undo = await api.wait_for_job((await api.undo_job(job.id)).id)
    assert (undo.undoes, undo.counts.applied, await api.list_leads()) == (job.id, 1_100, [])


async def test_an_upload_that_is_refused_before_its_end_gives_the_refusal(connect, service):
    api = connect(service.url, "not-a-token", max_retries=0)
    assert (await refusal_of(api.create_job(bytes(30_000_000)))).code == "unauthorized"
