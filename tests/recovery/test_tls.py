"""TLS and credentials, for both servers."""

import os
import secrets
import shutil

import pytest

from onceward import doctor, runtime
from onceward.errors import Problem
from onceward.link import connection_options
from onceward.local.nats import Nats
from onceward.local.ports import free_port
from onceward.local.postgres import Postgres
from onceward.registry import Registry
from onceward.settings import Settings
from tests.recovery.credentials import certificate, operator_mode
from tests.recovery.support import lead
from tests.service import SECRET


def settings(database_url="postgresql://unused", **others):
    return Settings(database_url=database_url, secret_key=SECRET, **others)


async def connect(url):
    async with runtime.start(settings(url), Registry(()), migrate=True):
        pass


async def writes(service):
    return (await (await service.client()).post("/leads", json=lead())).status_code == 201


async def nats_fault(database_url, **options):
    findings = await doctor.examine(settings(database_url, **options))
    return next(each.found for each in findings if each.check == "nats" and each.mend)


async def test_postgresql_is_reached_over_tls_with_a_certificate_each_way(
    stack, serve, tmp_path, nats
):
    own, other = certificate(tmp_path, "server"), certificate(tmp_path, "other")
    ours = certificate(tmp_path, "client")
    server = Postgres(tmp_path / "postgres", port=free_port(), password=secrets.token_hex())
    stack.enter_context(server)
    owner = server.data.stat()
    for file in (*own, ours[0]):
        os.chown(shutil.copy(file, server.data), owner.st_uid, owner.st_gid)
    rule = "hostssl all all 127.0.0.1/32 scram-sha-256 clientcert=verify-ca\n"
    (server.data / "pg_hba.conf").write_text(rule)
    server.settings |= {"ssl": "on", "ssl_ca_file": ours[0].name}
    server.start()

    verified = f"{server.url()}?sslmode=verify-full&sslrootcert="
    identity = f"&sslcert={ours[0]}&sslkey={ours[1]}"
    with pytest.raises(Problem, match="certificate verify failed"):
        await connect(f"{verified}{other[0]}{identity}")
    with pytest.raises(Problem, match="requires a valid client certificate"):
        await connect(f"{verified}{own[0]}")
    await connect(url := f"{verified}{own[0]}{identity}")
    assert await writes(await serve(url, nats.url))


async def test_nats_is_reached_over_tls_with_a_certificate_each_way(
    stack, serve, tmp_path, database_url, nats
):
    own, other = certificate(tmp_path, "server"), certificate(tmp_path, "other")
    ours = certificate(tmp_path, "client")
    tls = (
        f'tls {{ cert_file: "{own[0]}", key_file: "{own[1]}", ca_file: "{ours[0]}", verify: true }}'
    )
    server = Nats(tmp_path, port=free_port(), password=secrets.token_hex(), extra_config=tls)
    stack.enter_context(server)
    files = {"nats_ca_file": own[0], "nats_cert_file": ours[0], "nats_key_file": ours[1]}
    assert await writes(await serve(database_url, server.url, **files))

    impostor = files | {"nats_ca_file": other[0], "nats_url": server.url}
    assert "certificate verify failed" in await nats_fault(database_url, **impostor)
    assert "secure connection" in await nats_fault(database_url, nats_url=nats.url, **files)


class OperatorNats(Nats):
    """Operator mode allows no password, so the usual line for one is left out."""

    def _launch(self, *arguments, **options):
        file = self.folder / "nats.conf"
        lines = file.read_text().splitlines()
        file.write_text("\n".join(line for line in lines if not line.startswith("authorization")))
        super()._launch(*arguments, **options)


async def test_nats_is_reached_with_a_credentials_file(stack, serve, tmp_path, database_url):
    config = operator_mode(file := tmp_path / "user.creds")
    server = OperatorNats(tmp_path, port=free_port(), password="", extra_config=config)
    url = f"nats://127.0.0.1:{stack.enter_context(server).port}"
    assert await writes(await serve(database_url, url, nats_credentials_file=file))
    assert "Authorization Violation" in await nats_fault(database_url, nats_url=url)


def test_files_that_cannot_work_are_refused_by_name(tmp_path):
    (crt, _), (_, key) = certificate(tmp_path, "one"), certificate(tmp_path, "other")
    with pytest.raises(Problem, match="the key must be the certificate's"):
        connection_options(settings(nats_url="tls://a", nats_cert_file=crt, nats_key_file=key))
    with pytest.raises(Problem, match="not both"):
        connection_options(settings(nats_url="nats://user:password@a", nats_credentials_file=key))
