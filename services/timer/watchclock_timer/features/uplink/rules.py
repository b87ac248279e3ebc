"""What of a site's alert goes to a control room."""

from watchclock_shared.features import TRAITS
from watchclock_shared.features.control_room.link import ReportedAlert, ReportedResponse
from watchclock_shared.features.uplink.site import ControlRoom
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.messages.wire import adapter
from watchclock_shared.storage.pictures import URL_PREFIX
from watchclock_shared.vocabulary import SEVERITIES


def is_ours_to_report(alert: Alert, room: ControlRoom) -> bool:
    """A copy is not passed on, or two that watch each other would echo it for ever.

    And a control room knows better than the site when it did not hear from it.
    """
    return not TRAITS[alert.rule].is_a_copy and (alert.rule, alert.subject) != (
        "control_room_unreachable",
        room.id,
    )


def is_grave_enough(alert: Alert, room: ControlRoom) -> bool:
    return SEVERITIES.index(alert.severity) >= SEVERITIES.index(room.min_severity)


def as_reported(alert: Alert, room: ControlRoom) -> ReportedAlert:
    """It leaves out what that room's own operators did, which it has already."""
    theirs = room.authors_start_with
    facts = None if alert.flapping else alert.facts  # only its words say that it is
    return ReportedAlert(
        id=alert.id,
        rule=alert.rule,
        subject=alert.subject,
        title=alert.title,
        detail=alert.detail,
        severity=alert.severity,
        opened_at=alert.opened_at,
        since=alert.since,
        facts=adapter(type(facts)).dump_python(facts, mode="json", exclude_none=True) if facts else None,
        resolved_at=alert.resolved_at,
        reason=alert.reason,
        count=alert.count,
        rises=alert.rises,
        unconfirmed=alert.unconfirmed,
        escalates=alert.escalates,
        muted_until=alert.muted_until,
        acked_by=alert.acked_by,
        seeded=alert.seeded and alert.acked_by is None and alert.acked_at is not None,
        responses=[
            ReportedResponse(kind=each.kind, at=each.at, author=each.author, note=each.note)
            for each in alert.responses
            if not (each.author_id or "").startswith(theirs)
        ],
        picture=alert.picture and alert.picture.removeprefix(URL_PREFIX),
    )
