"""What a site's word of one of its alerts does to the control room's copy."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, cast

from watchclock_shared.features import TRAITS
from watchclock_shared.features.control_room.alerts import RemoteAlert, read_facts
from watchclock_shared.features.control_room.link import LARGEST_FACTS, MOST_STANDING, ReportedAlert
from watchclock_shared.messages.alerts import Alert, AlertResponse
from watchclock_shared.messages.wire import adapter, encode
from watchclock_shared.storage.pictures import picture_url
from watchclock_shared.text.labels import REASON_WORDS
from watchclock_shared.time.correction import ClockCorrection
from watchclock_shared.time.durations import DAY, FOREVER, MINUTE, SECOND
from watchclock_shared.vocabulary import SEVERITIES, Reason, Severity
from watchclock_timer.engine.decisions import Resolve, Wait, with_reason, with_severity
from watchclock_timer.features.alerts.rules import with_response

_CLOCKS_AGREE = 30 * SECOND
_LONGEST_MUTE = 400 * DAY
_TIME_TO_RAISE_IT_AGAIN = 10 * MINUTE


def facts_of(alert: Alert) -> RemoteAlert:
    return cast(RemoteAlert, alert.facts)


def clock_offset(known: int, sent_at: int, arrived_at: int) -> int:
    """What to add to a site's times to get ours. It holds still, or each report would change each alert."""
    seen = arrived_at - sent_at
    return next((each for each in (0, known) if abs(seen - each) < _CLOCKS_AGREE), seen)


def in_our_time(reported: ReportedAlert, offset: int, now: int) -> ReportedAlert:
    """The alert with every time moved. Its facts stay only if this release knows them."""
    moved = ClockCorrection(since=0, by=offset)
    past = moved.applied_to(reported)

    def within(at: int) -> int:
        return min(max(at, 1), now)

    return replace(
        past,
        facts=known_facts(reported.facts, moved),
        opened_at=within(past.opened_at),
        since=within(past.since),
        resolved_at=None if past.resolved_at is None else within(past.resolved_at),
        muted_until=past.muted_until and min(max(past.muted_until, 1), now + _LONGEST_MUTE),
        responses=[replace(each, at=within(moved(each.at))) for each in reported.responses],
    )


def known_facts(sent: dict[str, Any] | None, moved: ClockCorrection) -> dict[str, Any] | None:
    facts = read_facts(sent)
    try:
        as_json = encode(moved.applied_to(facts)) if facts else b"null"
    except ValueError:  # one of its times is no date
        return None
    known: dict[str, Any] | None = adapter(Any).validate_json(as_json)
    return known if len(as_json) <= LARGEST_FACTS else None


def severity_of(reported: ReportedAlert) -> Severity:
    return next((each for each in SEVERITIES if each == reported.severity), "warning")


def reason_of(reported: ReportedAlert) -> Reason:
    return next((each for each in REASON_WORDS if each == reported.reason), "gone")


def copied_facts(site: str, site_name: str, reported: ReportedAlert) -> RemoteAlert:
    return RemoteAlert(
        site=site,
        site_name=site_name,
        alert=reported.id,
        original_rule=reported.rule,
        original_subject=reported.subject,
        original=reported.facts,
        title=reported.title,
        detail=reported.detail,
        unconfirmed=reported.unconfirmed,
        rises=reported.rises,
    )


def is_too_old_to_push(reported: ReportedAlert, is_from_before_joining: bool) -> bool:
    """What stood before the site joined, or is already over, is pushed only if it is critical."""
    is_old = is_from_before_joining or reported.resolved_at is not None
    return reported.seeded or (is_old and severity_of(reported) != "critical")


def is_the_same_problem(copy: Alert, reported: ReportedAlert) -> bool:
    """Whether a site that has lost an alert, as by a restore, is raising it again under another id."""
    rule = reported.rule
    has_its_key = facts_of(copy).stands_for() == (rule, reported.subject)
    is_as_old = reported.since <= copy.opened_at + _CLOCKS_AGREE
    return has_its_key and (is_as_old or (rule in TRAITS and TRAITS[rule].is_undated))


def new_responses(
    reported: ReportedAlert, site: str, site_name: str, had: Iterable[AlertResponse]
) -> list[AlertResponse]:
    """Those made at the site that we lack. Times do not tell them apart, since the site may re-date them."""

    def key(response: AlertResponse) -> tuple[object, ...]:
        return (response.kind, response.author_id, response.note)

    unmatched = Counter(map(key, had))
    new = []
    for each in reported.responses:
        kind: Any = "acknowledged" if each.kind == "acknowledged" else "noted"
        response = AlertResponse(
            kind, each.at, f"{each.author} ({site_name})", f"site:{site}/{each.author}", each.note
        )
        unmatched[key(response)] -= 1
        if unmatched[key(response)] < 0:
            new.append(response)
    return new


def followed(
    copy: Alert, reported: ReportedAlert, facts: RemoteAlert, responses: list[AlertResponse], now: int
) -> Alert:
    """The copy as the site's alert now is, apart from whether it has ended. What operators did stays."""
    rose_unseen = facts.rises > facts_of(copy).rises
    alert = with_severity(replace(copy, severity="info") if rose_unseen else copy, severity_of(reported), now)
    for response in responses:
        alert = with_response(alert, response)
    if reported.acked_by and alert.acked_at is None:
        first = next(
            (each for each in alert.responses[::-1] if each in responses and each.kind == "acknowledged"),
            None,
        )
        by = first or AlertResponse("acknowledged", now, f"{reported.acked_by} ({facts.site_name})")
        alert = replace(
            alert, acked_at=max(by.at, alert.opened_at), acked_by=by.author, acked_by_id=by.author_id
        )
    alert = replace(
        alert,
        acked_at=alert.acked_at or (alert.opened_at if reported.seeded else None),
        # One that was not pushed because it was over is owed if it stands again, as after a restore.
        seeded=alert.seeded and (reported.seeded or bool(reported.resolved_at) or not alert.resolved_at),
        facts=facts,
        since=reported.since if abs(reported.since - alert.since) >= _CLOCKS_AGREE else alert.since,
        count=reported.count,
        unconfirmed=reported.unconfirmed,
        escalates=alert.escalates and reported.escalates,
        muted_until=reported.muted_until,
        picture=picture_url(reported.picture) or alert.picture,
    )
    return replace(alert, status="resolved") if alert.resolved_at else standing(alert)


def standing(copy: Alert) -> Alert:
    alert = replace(copy, reason=None, resolved_at=None, withdrawn_at=None)
    return replace(alert, status="acked" if alert.acked_at else "notified" if alert.told else "open")


def ended(copy: Alert, reported: ReportedAlert, now: int) -> Alert:
    if copy.resolved_at and copy.reason == reason_of(reported):
        return copy
    resolved_at = copy.resolved_at or max(reported.resolved_at or now, copy.opened_at)
    return with_reason(
        replace(copy, status="resolved", resolved_at=resolved_at), reason_of(reported), now, None
    )


def one_too_many(standing: list[Alert]) -> list[Alert]:
    """Those that make way once a site has more than it can list: the mildest, and of those the oldest."""
    mildest_first = sorted(standing, key=lambda each: (SEVERITIES.index(each.severity), each.opened_at))
    return mildest_first[: max(len(standing) - MOST_STANDING, 0)]


def end_of_a_lost_one(copy: Alert, now: int) -> Resolve | Wait:
    """No end will come from the site, so it ends once someone has seen it."""
    lost_at = facts_of(copy).lost_at
    ends_at = FOREVER if lost_at is None or copy.acked_at is None else lost_at + _TIME_TO_RAISE_IT_AGAIN
    return Resolve("handled") if now >= ends_at else Wait("the site may raise it again", until=ends_at)
