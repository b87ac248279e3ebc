"""All that the patrol page is told: who has the phone, the site, and the timer's news."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any

from flask import request
from flask_login import current_user
from flask_wtf.csrf import generate_csrf

from watchclock_shared.errors import Refusal
from watchclock_shared.features.patrol.messages import AskPatrolNews, PatrolNews
from watchclock_shared.features.phones.records import Who
from watchclock_shared.features.phones.tags import fault_for_phones
from watchclock_shared.features.shifts.messages import ASKED_BEFORE, Staff
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.messages.status import FRESH
from watchclock_shared.text.labels import ROLE_WORDS
from watchclock_shared.text.language import say
from watchclock_shared.text.names import as_read
from watchclock_shared.time.durations import SECOND
from watchclock_shared.vocabulary import outranks
from watchclock_web.core.access.callers import caller, end_turn, phone_id, site_phone
from watchclock_web.core.access.doors import door
from watchclock_web.core.accounts.database import Person
from watchclock_web.core.accounts.phones import SitePhone
from watchclock_web.core.context import ask, context, host_in
from watchclock_web.features.phones.passes import contact_now, pass_for
from watchclock_web.features.phones.taking import who_may_take_a_phone

_PATIENCE_SECONDS = 2  # the phone sends nothing that has waited until it has its answer


def patrol_state() -> dict[str, Any]:
    """Anyone is answered, so that the page can tell being signed out from having no signal."""
    phone = site_phone()
    why_not = why_caller_cannot_patrol() if current_user.is_authenticated else None
    if why_not or not (phone or current_user.is_authenticated):
        return {"now": context().now(), "guard": None, "why_not": why_not}
    site = context().site
    news = _news()
    guard = guard_with_pass()
    if phone and guard and news and _has_gone_off_duty(news.staff, guard["id"], since=phone.taken_at):
        end_turn(phone, handed_on=True)
        guard = None
    return {
        "guard": guard,
        "phone": phone and _about(phone),
        "csrf": generate_csrf(),
        "site": {
            "name": site.settings.label,
            "zone": site.zone.key,
            "language": site.settings.language,
            "has_tags": bool(site.tagged),
            "may_need_photo": site.settings.photo_required
            or any(each.photo_required for each in site.tagged.values()),
            "location": site.settings.location,
            "own_url": _own_url(),
            "welfare": [{"id": point.id, "name": point.label} for point in site.check_calls],
        },
        "places": _places_unless_known(request.args.get("places")),
        "news": news and _as_shown(news),
        # These come last, since the phone sets its clock by them.
        "contact": contact_now(),
        "now": context().now(),
    }


def _own_url() -> str | None:
    """Where a phone that came through the tunnel finds us on the site's own network."""
    url = context().site.settings.url or ""
    is_another_way = (
        door() == "tunnel" and not fault_for_phones(url) and host_in(url) != host_in(request.host_url)
    )
    return url.rstrip("/") if is_another_way else None


def why_caller_cannot_patrol() -> str | None:
    if caller().is_shared:
        return say("This is the wall's shared login, so it cannot scan. Sign in under your own name.")
    if not outranks(caller().role, "guard"):
        return say(
            "You are signed in as a {role}, who cannot scan. Sign in as a guard.",
            role=ROLE_WORDS[caller().role],
        )
    return None


def guard_with_pass() -> dict[str, str] | None:
    """Who has this phone, if anyone does who can patrol."""
    if not current_user.is_authenticated or why_caller_cannot_patrol():
        return None
    return _with_pass(Who(caller().name, caller().author_id), phone_id()) | _language_of(caller().person)


def _language_of(person: Person | None) -> dict[str, str]:
    return {"language": person.language} if person and person.language else {}


def _with_pass(who: Who, phone: str | None) -> dict[str, str]:
    return {"id": who.id, "name": who.name, "made_by": pass_for(who, phone)}


def _about(phone: SitePhone) -> dict[str, Any]:
    """What a site's phone needs to change hands, even with no signal."""
    return {
        "id": phone.id,
        "turn": phone.turn,
        "nobody": _with_pass(Who(phone.name, phone.author_id), phone.id),
        "people": [
            {"id": each.author_id, "name": each.name} | _language_of(each) for each in who_may_take_a_phone()
        ],
    }


def _has_gone_off_duty(staff: Staff, author_id: str, since: int) -> bool:
    """Whether his last shift has ended since then, wherever he signed off, or if he forgot to."""
    ends = [shift.end for shift in staff.recent if shift.by_id == author_id]
    return bool(ends) and ends[-1] is not None and ends[-1] > since


def _places_unless_known(known_digest: str | None) -> dict[str, Any] | None:
    """The checkpoints that an entry can be about. A large site's are too many to send every few seconds."""
    points = [point for point in context().site.checkpoints if point.kind.is_a_place]
    points.sort(key=lambda point: point.label.casefold())
    places = [{"id": point.id, "name": point.label} for point in points]
    digest = hashlib.sha256(json.dumps(places).encode()).hexdigest()[:16]
    return None if digest == known_digest else {"digest": digest, "all": places}


def _news() -> PatrolNews | None:
    """None if the timer does not answer, and then the phone shows what it last heard."""
    try:
        return ask(AskPatrolNews(request.args.get("panic_by")), seconds=_PATIENCE_SECONDS)
    except Refusal:
        return None


def _as_shown(news: PatrolNews) -> dict[str, object]:
    pressed_at = context().now() - request.args.get("panic_age", 0, type=int) * SECOND
    shown = {stop.checkpoint for card in news.routes for stop in card.stops}
    shown |= {point.id for point in news.points}
    return {name: value for name, value in vars(news).items() if name != "latest_panic"} | {
        "is_fresh": context().web.judgement_age < FRESH,
        "tagged": [point.id for point in context().site.tagged.values() if point.id in shown],
        "panic": alert_for_press(news.latest_panic, pressed_at),
        "staff": _staff_as_shown(news.staff),
    }


def _staff_as_shown(staff: Staff) -> dict[str, object]:
    """It is of everyone on duty, since the phone may change hands before it next has a signal."""
    first_on = min((shift.start for shift in staff.on_duty), default=context().now())
    return {
        "in_use": staff.in_use,
        "on_duty": {
            shift.by_id: {
                "number": shift.number,
                "since": shift.start,
                "asked_from": staff.signed_off_at[shift.number] - ASKED_BEFORE,
                "until": staff.signed_off_at[shift.number],
            }
            for shift in staff.on_duty
        },
        "notes": [
            {"by": each.by, "at": each.noted_at, "text": each.note} for each in staff.notes_after(first_on)
        ],
    }


@dataclass(frozen=True, kw_only=True)
class PanicAlert:
    acked_by: str | None
    acked_at: int | None


def alert_for_press(latest: Alert | None, pressed_at: int) -> PanicAlert | None:
    """Who has seen this press. What was answered before he pressed is no answer to it."""
    if latest is None:
        return None
    answered_at = latest.acked_at or latest.resolved_at
    if answered_at is not None and answered_at < pressed_at:
        return None
    return PanicAlert(acked_by=latest.acked_by and as_read(latest.acked_by), acked_at=latest.acked_at)
