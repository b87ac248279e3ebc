"""Making a token for a device, a job, a watcher or a key."""

import secrets
import string


def new_token(length: int = 16) -> str:
    """It has 16 characters by default, since cameras take no longer a password."""
    return "".join(secrets.choice(string.ascii_lowercase + string.digits) for _ in range(length))
