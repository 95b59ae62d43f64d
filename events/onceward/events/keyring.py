"""The installation's keys. The secret only wraps them, so rotating it forgets nothing."""

import hashlib
import hmac
import os
import secrets

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from onceward.events.entries import KEY_DIGEST_BYTES
from onceward.events.sql import Database

_NONCE_BYTES = 12
_ROOT_BYTES = 32


class WrongSecret(Exception):
    """Neither secret unwraps the keys in this database."""


class BrokenSeal(Exception):
    """Sealed bytes were altered, or belong somewhere else."""


class Sealer:
    """AES-GCM. Sealed bytes are a byte that picks a subkey, a nonce, and the ciphertext.

    One key is good for 2**32 random nonces, which a busy installation uses up in days.
    """

    def __init__(self, key: bytes) -> None:
        self._ciphers = [AESGCM(hmac.digest(key, bytes([n]), "sha256")) for n in range(256)]

    def seal(self, plain: bytes, bound_to: bytes) -> bytes:
        prefix = os.urandom(1 + _NONCE_BYTES)
        return prefix + self._ciphers[prefix[0]].encrypt(prefix[1:], plain, bound_to)

    def open(self, sealed: bytes, bound_to: bytes) -> bytes:
        nonce, text = sealed[1 : 1 + _NONCE_BYTES], sealed[1 + _NONCE_BYTES :]
        try:
            return self._ciphers[sealed[0]].decrypt(nonce, text, bound_to)
        except (InvalidTag, IndexError, ValueError) as error:
            raise BrokenSeal from error


class Keyring:
    def __init__(self, root: bytes) -> None:
        self.receipts = Sealer(hmac.digest(root, b"receipts", "sha256"))
        self.frames = Sealer(hmac.digest(root, b"frames", "sha256"))
        key = hmac.digest(root, b"digests", "sha256")
        self._keyed = hashlib.blake2b(key=key, digest_size=KEY_DIGEST_BYTES)

    def digest(self, owner: str, value: str | bytes) -> bytes:
        """Return a keyed digest, which tells nothing of `value` to one who lacks the secret."""
        digest = self._keyed.copy()
        digest.update(f"{len(owner)}:{owner}".encode())
        digest.update(value.encode() if isinstance(value, str) else value)
        return digest.digest()


async def load(database: Database, secret: str, old_secret: str | None = None) -> Keyring:
    """Unwrap the keys, or make them on first use. Any under `old_secret` are wrapped anew."""
    wrapper = _wrapper(secret)
    if not await database.fetchval("SELECT count(*) FROM installation"):
        id_ = secrets.token_hex(6)
        wrapped = wrapper.seal(os.urandom(_ROOT_BYTES), id_.encode())
        await database.execute(
            "INSERT INTO installation VALUES ($1, $2) ON CONFLICT DO NOTHING", id_, wrapped
        )
    [(id_, wrapped)] = await database.fetch("SELECT id, wrapped_key FROM installation")
    for candidate in filter(None, (secret, old_secret)):
        try:
            root = _wrapper(candidate).open(wrapped, id_.encode())
        except BrokenSeal:
            continue
        if candidate != secret:
            wrapped = wrapper.seal(root, id_.encode())
            await database.execute("UPDATE installation SET wrapped_key = $1", wrapped)
        return Keyring(root)
    raise WrongSecret


def _wrapper(secret: str) -> Sealer:
    return Sealer(hmac.digest(b"onceward/wrap/1", secret.encode(), "sha256"))
