"""`onceward audit`, as an auditor runs it."""

import json

from tests.audit.logs import as_superuser, export_of, write_leads


async def test_an_auditor_checkpoints_exports_and_verifies(service, client, tmp_path):
    ada, _, _ = await write_leads(client)
    token = (await service.client("audit:read")).token
    kept, export = tmp_path / "kept.json", tmp_path / "log.jsonl"
    assert (await service.command("audit", "checkpoint", kept, token=token))[0] == 0
    await (await service.client(name="Privacy desk")).post(f"/leads/{ada}/erase")

    status, output, _ = await service.command("audit", "export", export, "--json", token=token)
    assert (status, json.loads(output)["entries"]) == (0, 10)
    assert export.stat().st_mode & 0o777 == 0o600
    assert "bjorn@example.com" in export.read_text()

    status, output, _ = await service.command("audit", "verify", "--checkpoint", kept, token=token)
    assert status == 0
    assert ada in output
    assert "Privacy desk" in output

    status, output, _ = await service.command(
        "audit", "verify", export, "--checkpoint", kept, "--json"
    )
    report = json.loads(output)
    assert (status, report["entries"], report["provedThrough"]) == (0, 10, 8)
    assert [erasure["tokenName"] for erasure in report["erasures"]] == ["Privacy desk"]


async def test_verify_fails_and_names_the_first_bad_position(service, client):
    await write_leads(client)
    await as_superuser(service, "UPDATE entries SET token = '' WHERE position IN (4, 6)")
    status, output, errors = await service.command("audit", "verify", "--json", token=client.token)
    assert (status, json.loads(output)["position"]) == (1, 4)
    assert "at position 4: the entry does not match its hash" in errors


async def test_a_refused_export_leaves_the_earlier_file(service, tmp_path):
    export = tmp_path / "log.jsonl"
    export.write_text("earlier")
    token = (await service.client("leads:read")).token
    status, _, errors = await service.command("audit", "export", export, token=token)
    assert (status, export.read_text(), len(list(tmp_path.iterdir()))) == (1, "earlier", 1)
    assert "audit:read" in errors


async def test_show_replays_a_record_only_from_an_export_that_verifies(service, tmp_path):
    client = await service.client(name="Front desk")
    ada, _, _ = await write_leads(client)
    then = (await client.get(f"/leads/{ada}?asOf=3")).json()["data"]
    export = tmp_path / "log.jsonl"
    export.write_bytes(await export_of(client))
    arguments = "audit", "show", export, "--record", ada, "--as-of", then["createdAt"], "--json"

    shown = json.loads((await service.command(*arguments))[1])
    assert (shown["record"], shown["position"], shown["tokenName"]) == (then, 3, "Front desk")

    export.write_bytes(export.read_bytes().replace(b"Cy", b"Di"))
    status, output, errors = await service.command(*arguments)
    assert (status, output) == (1, "")
    assert "position 6" in errors
