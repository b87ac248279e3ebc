"""What the alert for a tunnel that is down knows and says."""

from dataclasses import dataclass
from datetime import tzinfo
from typing import Literal

from watchclock_shared.messages.facts import Facts, Words
from watchclock_shared.text.language import say
from watchclock_shared.text.sentence import as_sentence, spaced


@dataclass(frozen=True, slots=True, kw_only=True)
class TunnelDown(Facts):
    """The site's HTTPS address does not lead to it."""

    trouble: str
    type: Literal["tunnel_down"] = "tunnel_down"

    def words(self, zone: tzinfo, now: int) -> Words:
        meanwhile = say(
            "They keep their scans, and nobody is marked as missing a label meanwhile. "
            "No panic gets through by mobile data."
        )
        return Words(
            say("Phones cannot reach Watchclock over the internet"),
            spaced(meanwhile, as_sentence(self.trouble)),
        )
