"""Ends the alert about a control room that has left the site file."""

from collections.abc import Iterable

from watchclock_timer.engine.decisions import Resolve
from watchclock_timer.engine.monitor import Monitor


class ControlRooms(Monitor):
    name = "control rooms"

    def subjects(self) -> Iterable[str]:
        return list(self.ledger.alerts.standing("control_room_unreachable"))

    def judge(self, subject: str) -> None:
        if subject not in self.context.site.control_room:
            self.carry_out("control_room_unreachable", subject, Resolve("removed"))
