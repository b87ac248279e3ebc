"""What the alert for a control room that is out of reach knows and says."""

from dataclasses import dataclass
from datetime import tzinfo
from typing import Literal

from watchclock_shared.messages.facts import Facts, Words
from watchclock_shared.text.language import say
from watchclock_shared.text.sentence import as_sentence, spaced


@dataclass(frozen=True, slots=True, kw_only=True)
class ControlRoomUnreachable(Facts):
    """This site's reports have not reached a control room for two minutes."""

    room_name: str
    error: str
    type: Literal["control_room_unreachable"] = "control_room_unreachable"

    def words(self, zone: tzinfo, now: int) -> Words:
        return Words(
            say("The control room, {name}, cannot be reached", name=self.room_name),
            spaced(
                say("It gets no alarm from here, so telephone it if you need help."), as_sentence(self.error)
            ),
        )
