"""Mosquitto's password and ACL lines for the services and for the site file's keys."""

import base64
import hashlib
import secrets
from collections.abc import Mapping
from pathlib import Path

from watchclock_shared.messages.topics import Topics
from watchclock_shared.site.model import Key, Site
from watchclock_shared.storage.files import write_whole
from watchclock_shared.vocabulary import outranks

# Mosquitto's own default. It checks every login on its one thread, so more rounds would hold up messages.
_ROUNDS = 101
_READABLE_BY_THE_BROKERS_GROUP = 0o640


def write_logins(folder: Path, name: str, content: str) -> None:
    write_whole(folder / name, content.encode(), _READABLE_BY_THE_BROKERS_GROUP)


def password_lines(passwords: Mapping[str, str]) -> str:
    return "".join(f"{login}:{_hashed(password)}\n" for login, password in passwords.items())


def write_key_logins(site: Site, folder: Path) -> None:
    root = Topics(site.id).root
    tokens = {key.id: key.token for key in site.keys if key.token}
    write_logins(folder, "keys.acl", "".join(_acl_lines(key, root) for key in site.keys))
    write_logins(folder, "keys.passwords", password_lines(tokens))
    write_logins(folder, "prometheus.token", tokens.get("prometheus", ""))
    # This comes last, because start.sh reloads the other files as soon as it changes.
    write_logins(folder, "version", f"{secrets.token_hex(8)}\n")


def _hashed(password: str) -> str:
    """A password's hash as mosquitto_passwd writes it, where $7$ stands for PBKDF2 with SHA-512."""
    salt = secrets.token_bytes(12)
    digest = hashlib.pbkdf2_hmac("sha512", password.encode(), salt, _ROUNDS)
    return f"$7${_ROUNDS}${base64.b64encode(salt).decode()}${base64.b64encode(digest).decode()}"


def _acl_lines(key: Key, root: str) -> str:
    topics = [f"{root}/alerts/#", f"{root}/status/#"] if outranks(key.role, "subscriber") else []
    if key.role == "subscriber":
        topics += [f"{root}/state/alerts/#"]
    elif outranks(key.role, "viewer"):
        topics += [f"{root}/state/#", "homeassistant/#"]
    return f"\nuser {key.id}\n" + "".join(f"topic read {topic}\n" for topic in topics)
