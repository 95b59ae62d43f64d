"""Certificates and NATS credentials, made afresh for a test."""

import base64
import json
import os
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import nkeys
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

_PEM = serialization.Encoding.PEM
_CREDENTIALS = """\
-----BEGIN NATS USER JWT-----
{jwt}
------END NATS USER JWT------

-----BEGIN USER NKEY SEED-----
{seed}
------END USER NKEY SEED------
"""


def certificate(folder, name):
    """Write a self-signed certificate for loopback, and return its path and its key's."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    subject = x509.Name.from_rfc4514_string(f"CN={name}")
    day, loopback = timedelta(days=1), x509.IPAddress(ip_address("127.0.0.1"))
    signed = (
        x509.CertificateBuilder(subject, subject, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([loopback]), critical=False)
        .sign(key, hashes.SHA256())
    )
    paths = folder / f"{name}.crt", folder / f"{name}.key"
    paths[0].write_bytes(signed.public_bytes(_PEM))
    paths[1].touch(0o600)
    paths[1].write_bytes(
        key.private_bytes(_PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    return paths


def operator_mode(file):
    """Write a user's credentials, and return the settings of a server that asks for them."""
    prefixes = nkeys.PREFIX_BYTE_OPERATOR, *[nkeys.PREFIX_BYTE_ACCOUNT] * 2, nkeys.PREFIX_BYTE_USER
    operator, system, account, user = (
        nkeys.from_seed(nkeys.encode_seed(os.urandom(32), prefix)) for prefix in prefixes
    )
    unlimited = dict.fromkeys(("subs", "data", "payload"), -1)
    file.write_text(
        _CREDENTIALS.format(jwt=_jwt(user, account, "user", **unlimited), seed=user.seed.decode())
    )
    limits = unlimited | dict.fromkeys(("conn", "mem_storage", "streams", "consumer"), -1)
    return f"""
        operator: "{_jwt(operator, operator, "operator")}"
        system_account: {_id(system)}
        resolver: MEMORY
        resolver_preload {{
            {_id(system)}: "{_jwt(system, operator, "account")}"
            {_id(account)}: "{_jwt(account, operator, "account", limits=limits)}"
        }}
    """


def _id(pair):
    return pair.public_key.decode()


def _jwt(subject, issuer, type_, **claims):
    header = {"typ": "JWT", "alg": "ed25519-nkey"}
    body = {"sub": _id(subject), "iss": _id(issuer), "nats": {"type": type_, "version": 2} | claims}
    signed = b".".join(_encode(json.dumps(part).encode()) for part in (header, body))
    return (signed + b"." + _encode(issuer.sign(signed))).decode()


def _encode(data):
    return base64.urlsafe_b64encode(data).rstrip(b"=")
