"""Signed links that acknowledge one alert. The notifier makes them and the web service honours them."""

from dataclasses import dataclass
from pathlib import Path

from itsdangerous import BadData, URLSafeSerializer

from watchclock_shared.errors import Refusal
from watchclock_shared.storage.files import lasting_secret
from watchclock_shared.text.language import later
from watchclock_shared.time.durations import DAY

KEY_FILE = "links.key"
GOOD_FOR = DAY


@dataclass(frozen=True)
class Grant:
    """What a link allows: acknowledging this alert, in the name of the target that it was pushed to."""

    alert: str
    target: str


class AckLinks:
    """Makes and checks links. A link carries its own grant and expiry, so none is stored."""

    def __init__(self, data: Path) -> None:
        self._signer = URLSafeSerializer(lasting_secret(data / KEY_FILE), salt="acknowledge")

    def url(self, base: str, grant: Grant, now: int) -> str:
        token = self._signer.dumps([grant.alert, grant.target, now + GOOD_FOR])
        return f"{base.rstrip('/')}/ack/{token}"

    def read(self, token: str, now: int) -> Grant:
        try:
            alert, target, expires = self._signer.loads(token)
        except BadData:
            raise Refusal(later("This link is not valid. Sign in to acknowledge the alert."), 403) from None
        if now > expires:
            raise Refusal(later("This link has expired. Sign in to acknowledge the alert."), 410)
        return Grant(alert, target)
