"""Checks a device's login: Bearer, Basic or Digest."""

import hashlib
import hmac
import secrets
from urllib.parse import urlsplit

from werkzeug import Request
from werkzeug.datastructures import Authorization

from watchclock_shared.features.devices.site import Device
from watchclock_shared.site.model import Site
from watchclock_shared.time.durations import HOUR

REALM = "Watchclock"
_HASHES = {"MD5": "md5", "SHA-256": "sha256"}


class Logins:
    """Checks Bearer, Basic and Digest logins.

    The token is the password, and the user name is whatever was typed.
    """

    def __init__(self) -> None:
        self._key = secrets.token_bytes(16)

    def challenges(self, now: int, stale: bool) -> list[str]:
        nonce = self._nonce(now // HOUR)
        digest = f'Digest realm="{REALM}", nonce="{nonce}", qop="auth", algorithm=MD5'
        return [digest + (", stale=true" if stale else ""), f'Basic realm="{REALM}"']

    def device(self, request: Request, site: Site) -> Device | None:
        login = request.authorization
        if login is None:
            return None
        if login.type == "digest":
            return next((each for each in site.devices if signed_with(each.token, login, request)), None)
        holder = site.holder.get(login.token or login.get("password") or "")
        return holder if isinstance(holder, Device) else None

    def stale(self, request: Request, now: int) -> bool:
        """Whether a Digest login answers an old challenge.

        A right answer to an old challenge could be a replay, so the device is asked afresh.
        """
        login = request.authorization
        if login is None or login.type != "digest":
            return False
        hour = now // HOUR
        return login.get("nonce") not in (self._nonce(hour), self._nonce(hour - 1))

    def _nonce(self, hour: int) -> str:
        return hmac.new(self._key, str(hour).encode(), "sha256").hexdigest()[:32]


def signed_with(token: str | None, login: Authorization, request: Request) -> bool:
    """Whether a Digest login was made with this token: by RFC 7616, or the older form."""
    algorithm = _HASHES.get((login.get("algorithm") or "MD5").upper())
    path = (login.get("uri") or "").partition("?")[0]
    if not algorithm or not token or not path.endswith(urlsplit(request.path).path):
        return False

    def digest(*parts: str | None) -> str:
        text = ":".join(part or "" for part in parts).encode("latin-1", "replace")
        return hashlib.new(algorithm, text).hexdigest()

    of_secret = digest(login.get("username"), login.get("realm"), token)
    of_request = digest(request.method, login.get("uri"))
    # The older form has no `qop`, and leaves these three out.
    qop_parts = [login.get(name) for name in ("nc", "cnonce", "qop")] if login.get("qop") else []
    expected = digest(of_secret, login.get("nonce"), *qop_parts, of_request)
    answered = (login.get("response") or "").lower()
    return hmac.compare_digest(expected.encode(), answered.encode())
