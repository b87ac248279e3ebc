"""Words and shapes for the templates."""

from datetime import tzinfo

from jinja2 import Environment
from markupsafe import Markup, escape

from watchclock_reports import words
from watchclock_shared.features import LEDGER_RULES, TRAITS
from watchclock_shared.features.alerts.messages import can_remind
from watchclock_shared.features.alerts.words import say_receipt, say_why_withdrawn, say_withdrawal
from watchclock_shared.features.checkpoints.words import PROOF_WORDS, TIME_UNCERTAIN
from watchclock_shared.features.phones.tags import means_this_computer
from watchclock_shared.features.reasons.messages import note_is_a_reason
from watchclock_shared.features.rounds.messages import Round, mute_key
from watchclock_shared.features.rounds.words import FLAG_WORDS, POINT_WORDS, ROUND_WORDS
from watchclock_shared.features.wall.words import brief_detail, running_detail, whole_detail
from watchclock_shared.messages.alerts import Alert, origin_of, say_ending
from watchclock_shared.messages.status import FRESH
from watchclock_shared.text.labels import CAUSE_WORDS, VERDICT_WORDS
from watchclock_shared.text.times import say_clock, say_duration, say_stamp, say_time
from watchclock_shared.time.durations import HOUR, MINUTE, SECOND, spell_duration
from watchclock_shared.vocabulary import State, Status, outranks

from .context import host_for_devices
from .service import Web

STATE_WORDS: dict[State, str] = {
    "overdue": "Overdue",
    "cannot_tell": "Cannot tell",
    "due_soon": "Due soon",
    "ok": "In time",
    "muted": "Muted",
    "off_duty": "Off duty",
}
STATUS_WORDS: dict[Status, str] = {
    "open": "Open",
    "notified": "Pushed",
    "acked": "Acknowledged",
    "resolved": "Ended",
}
RULE_WORDS = {rule: TRAITS[rule].label for rule in LEDGER_RULES}
NOTE_IS_A_REASON = "Your note is your reason: a supervisor may release it to the client."
_NEAR = 12 * HOUR


def until_next_minute(at: int) -> int:
    return -at % MINUTE


def add_template_helpers(jinja: Environment, web: Web) -> None:
    """The filters and globals that every template may use."""

    def when(at: int) -> str:
        return say_time(at, web.host.site.zone, web.host.clock.now())

    def near(at: int) -> str:
        """A night's rounds straddle midnight, and a date on half of their times would only be in the way."""
        is_near = abs(at - web.host.clock.now()) < _NEAR
        return say_clock(at, web.host.site.zone) if is_near else when(at)

    def not_before(at: int) -> str:
        """A time rounded up, so that whoever comes in the minute that is shown is never too early."""
        return near(at + until_next_minute(at))

    def can_be_finished_late(round: Round) -> bool:
        return round.verdict in ("missed", "unverified") and web.host.clock.now() <= round.closes_at

    def exactly(at: int) -> str:
        return say_time(at, web.host.site.zone, web.host.clock.now(), seconds=True)

    def from_to(start: int, end: int | None) -> str:
        return words.from_to(start, end, web.host.site.zone)

    jinja.trim_blocks = jinja.lstrip_blocks = True
    jinja.filters.update(
        when=when,
        near=near,
        not_before=not_before,
        exactly=exactly,
        stamp=lambda at: say_stamp(at, web.host.site.zone),
        duration=say_duration,
        seconds=lambda seconds: say_duration(seconds * SECOND),
        spelled=spell_duration,
        percent=words.percent,
        thousands=lambda number: f"{number:,}",
        plain=lambda name: name.replace("_", " ").replace(":", " "),
    )
    jinja.globals.update(
        STATE_WORDS=STATE_WORDS,
        STATUS_WORDS=STATUS_WORDS,
        RULE_WORDS=RULE_WORDS,
        say_ending=say_ending,
        CAUSE_WORDS=CAUSE_WORDS,
        VERDICT_WORDS=VERDICT_WORDS,
        ROUND_WORDS=ROUND_WORDS,
        POINT_WORDS=POINT_WORDS,
        FLAG_WORDS=FLAG_WORDS,
        PROOF_WORDS=PROOF_WORDS,
        TIME_UNCERTAIN=TIME_UNCERTAIN,
        say_receipt=say_receipt,
        say_why_withdrawn=say_why_withdrawn,
        is_only_local=lambda: means_this_computer(host_for_devices()),
        FRESH=FRESH,
        outranks=outranks,
        from_to=from_to,
        counting_detail=lambda alert: _counting_detail(alert, web.host.site.zone, web.host.clock.now()),
        brief_detail=lambda alert: brief_detail(alert, web.host.site.zone, web.host.clock.now()),
        whole_detail=lambda story: whole_detail(
            story.alert, story.lapse, web.host.site.zone, web.host.clock.now()
        ),
        can_remind=lambda alert: can_remind(alert, web.host.site.targets),
        is_about_danger=lambda alert: bool(TRAITS[origin_of(alert)[0]].someone_must_be_found),
        about_checkpoint=lambda alert: TRAITS[alert.rule].about_checkpoint,
        mute_key=mute_key,
        note_is_a_reason=note_is_a_reason,
        NOTE_IS_A_REASON=NOTE_IS_A_REASON,
        can_be_finished_late=can_be_finished_late,
        say_withdrawal=say_withdrawal,
        words=words,
    )


def _counting_detail(alert: Alert, zone: tzinfo, now: int) -> Markup | None:
    """The detail of an alert whose minutes the browser keeps counting, or None if it has none to count."""
    detail = running_detail(alert, zone, now)
    if detail is None:
        return None
    count = Markup('<span data-since="{}"></span>').format(alert.since)
    return escape(detail.pattern).format(**detail.values | {"quiet": count})
