"""Words and shapes for the templates."""

from datetime import tzinfo

from jinja2 import Environment
from markupsafe import Markup

from watchclock_reports import words
from watchclock_shared.features import LEDGER_RULES, TRAITS
from watchclock_shared.features.alarms.alerts import say_kind
from watchclock_shared.features.alerts.messages import can_remind
from watchclock_shared.features.alerts.words import say_receipt, say_why_withdrawn, say_withdrawal
from watchclock_shared.features.book.messages import say_category
from watchclock_shared.features.checkpoints.words import PROOF_WORDS, TIME_UNCERTAIN
from watchclock_shared.features.phones.tags import means_this_computer
from watchclock_shared.features.reasons.messages import note_is_a_reason
from watchclock_shared.features.rounds.messages import Round, mute_key
from watchclock_shared.features.rounds.words import (
    FLAG_WORDS,
    POINT_WORDS,
    ROUND_WORDS,
    say_points,
    say_points_of,
    say_points_visited,
    say_rounds,
)
from watchclock_shared.features.wall.words import brief_detail, running_detail, whole_detail
from watchclock_shared.messages.alerts import Alert, for_reader, origin_of, say_ending
from watchclock_shared.messages.status import FRESH
from watchclock_shared.text.counts import say_number
from watchclock_shared.text.labels import CAUSE_WORDS, ROLE_WORDS, SEVERITY_WORDS, VERDICT_WORDS
from watchclock_shared.text.language import Labels, later, later_as
from watchclock_shared.text.times import say_clock, say_duration, say_stamp, say_time
from watchclock_shared.time.durations import HOUR, MINUTE, SECOND, spell_duration
from watchclock_shared.vocabulary import State, Status, outranks

from .context import host_for_devices
from .service import Web
from .wording import add_wording

STATE_WORDS: Labels[State] = Labels(
    {
        "overdue": later("Overdue"),
        "cannot_tell": later("Cannot tell"),
        "due_soon": later("Due soon"),
        "ok": later("In time"),
        "muted": later("Muted"),
        "off_duty": later("Off duty"),
    }
)
STATUS_WORDS: Labels[Status] = Labels(
    {
        "open": later_as("alert that nobody has answered", "Open"),
        "notified": later("Pushed"),
        "acked": later("Acknowledged"),
        "resolved": later("Ended"),
    }
)
RULE_WORDS = Labels({rule: TRAITS[rule].label for rule in LEDGER_RULES})
NOTE_IS_A_REASON = later("Your note is your reason: a supervisor may release it to the client.")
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

    add_wording(jinja)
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
        thousands=say_number,
        title_of=lambda alert: for_reader(alert, web.host.site.zone, web.host.clock.now()).title,
        detail_of=lambda alert: for_reader(alert, web.host.site.zone, web.host.clock.now()).detail,
        plain=lambda name: name.replace("_", " ").replace(":", " "),
    )
    jinja.globals.update(
        STATE_WORDS=STATE_WORDS,
        STATUS_WORDS=STATUS_WORDS,
        RULE_WORDS=RULE_WORDS,
        say_ending=say_ending,
        CAUSE_WORDS=CAUSE_WORDS,
        VERDICT_WORDS=VERDICT_WORDS,
        SEVERITY_WORDS=SEVERITY_WORDS,
        ROLE_WORDS=ROLE_WORDS,
        say_points=say_points,
        say_rounds=say_rounds,
        say_points_of=say_points_of,
        say_points_visited=say_points_visited,
        say_category=say_category,
        say_kind=say_kind,
        ROUND_WORDS=ROUND_WORDS,
        POINT_WORDS=POINT_WORDS,
        FLAG_WORDS=FLAG_WORDS,
        flag_words=lambda round: [FLAG_WORDS[flag] for flag in round.flags],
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


def _counting_detail(alert: Alert, zone: tzinfo, now: int) -> str | None:
    """The detail of an alert whose minutes the browser keeps counting, or None if it has none to count."""
    return running_detail(alert, zone, now, Markup('<span data-since="{}"></span>').format(alert.since))
