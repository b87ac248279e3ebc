"""Hashing and checking passwords. Each takes about a tenth of a second and 32 MiB, on purpose."""

import secrets
from functools import cache

from werkzeug.security import check_password_hash, generate_password_hash

from watchclock_shared.errors import Refusal


def hash_password(password: str) -> str:
    if not 8 <= len(password) <= 256:
        raise Refusal("A password needs from 8 to 256 characters")
    return generate_password_hash(password)


def password_matches(password_hash: str | None, password: str) -> bool:
    """With no hash it fails just as slowly, so that its speed does not show which names exist."""
    return check_password_hash(password_hash or _hash_that_nothing_matches(), password)


@cache
def _hash_that_nothing_matches() -> str:
    return generate_password_hash(secrets.token_hex())
