from zoneinfo import ZoneInfo

import pytest

from tests.support.made_up_reports import ZONE, at, lapse, report, visit
from watchclock_reports.words import evidence, hour_class, percent, period
from watchclock_shared.features.reports.messages import Hour
from watchclock_shared.messages.evidence import Excuse, Mute, Stretch, Visit
from watchclock_shared.time.durations import MINUTE

START = at("2026-03-09 22:00")


@pytest.mark.parametrize(
    ("start", "end", "said"),
    [
        ("2026-03-01", "2026-04-01", "March 2026"),
        ("2026-03-09", "2026-03-10", "Mon 9 Mar 2026"),
        ("2026-03-01", "2026-05-01", "Sun 1 Mar 2026 to Thu 30 Apr 2026"),
        ("2026-03-09 06:00", "2026-03-09 14:00", "Mon 9 Mar 2026 06:00 to 14:00"),
        ("2026-03-09 22:00", "2026-03-10 06:00", "Mon 9 Mar 2026 22:00 to Tue 10 Mar 2026 06:00"),
    ],
)
def test_a_period_never_names_a_day_that_it_leaves_out(start: str, end: str, said: str) -> None:
    assert period(report(start=at(start), end=at(end))) == said


@pytest.mark.parametrize(
    ("share", "said"), [(None, "–"), (1, "100%"), (0.999999, "99.9%"), (0.29, "29.0%"), (0, "0.0%")]
)
def test_only_a_perfect_share_is_100_percent(share: float | None, said: str) -> None:
    assert percent(share) == said


def test_an_hour_shows_the_worst_that_happened_in_it() -> None:
    hour = Hour()
    seen = [hour_class(hour)]
    for field in ("on_duty", "visits", "blind", "excused", "unverified", "missed"):
        setattr(hour, field, 1)
        seen.append(hour_class(hour))
    assert seen == ["off", "quiet", "visited", "blind", "excused", "unverified", "missed"]


def test_a_missed_lapse_gives_its_visits_and_its_watched_stretch() -> None:
    assert evidence(lapse(), ZONE) == [
        "Visit before: 9 Mar 22:00:00.",
        "Visit after: 9 Mar 23:35:00.",
        "Longest unbroken watched stretch: 95 min, over the threshold of 60 min.",
    ]


def test_a_late_visit_at_a_covering_point_gives_both_times_and_the_place() -> None:
    late = Visit(at=START, device_time=START, received_at=START + 130 * MINUTE, via="gate")
    assert evidence(lapse(visit_before=late), ZONE, {"gate": "Main Gate"})[0] == (
        "Visit before: 9 Mar 22:00:00 at Main Gate, which covers this point "
        "(device time 22:00:00, arrived 10 Mar 00:10:00)."
    )


def test_a_gap_with_no_visits_says_how_it_began_and_ended() -> None:
    began, ended, _ = evidence(lapse(visit_before=None, visit_after=None), ZONE)
    assert began == "Began 9 Mar 22:00:00, when duty started or the checkpoint was set up."
    assert ended.startswith("Ended 9 Mar 23:35:00 with no visit, when duty ended")
    assert "still running" in evidence(lapse(visit_after=None, end=None), ZONE)[1]


def test_a_few_stretches_are_listed_and_many_are_summed() -> None:
    cuts = [Stretch(START + n * 2 * MINUTE, START + (n * 2 + 1) * MINUTE, "silent") for n in range(40)]
    doubt = Stretch(START, START + 10 * MINUTE, "unsupervised")
    flaky = lapse(first_verdict="unverified", blind=cuts, doubtful=[doubt], longest_watched_seconds=900)
    assert evidence(flaky, ZONE)[2:] == [
        "Blind 40 times, 40 min in all: the device was silent.",
        "Doubtful 9 Mar 22:00:00 to 22:10:00 (10 min): the device gave no sign of life.",
        "Longest unbroken watched stretch: 15 min, within the threshold of 60 min.",
    ]


def test_breaks_and_excuses_name_their_authors_and_keep_the_first_verdict() -> None:
    rest = Mute("east", START, START + 15 * MINUTE, "Ravi", "Break", is_break=True)
    excuse = Excuse("Mei", "Fire drill", at("2026-03-10 09:00"))
    said = evidence(lapse(verdict="excused", mutes=[rest], excuse=excuse), ZONE)
    assert said[2] == "Break taken by Ravi, 9 Mar 22:00:00 to 22:15:00 (15 min): “Break”."
    assert said[4:] == ["Excused by Mei on 10 Mar 09:00:00: “Fire drill”.", "The first verdict was “Missed”."]


def test_a_narrow_miss_does_not_read_as_equal_to_the_threshold() -> None:
    assert "20 s more than the threshold of 60 min" in evidence(lapse(longest_watched_seconds=3620), ZONE)[-1]


def test_the_repeated_hour_says_which_one() -> None:
    london = ZoneInfo("Europe/London")
    first = at("2026-10-25 01:10", london)
    said = evidence(lapse(first, visit_after=visit(first + 70 * MINUTE)), london)
    assert said[:2] == ["Visit before: 25 Oct 01:10:00 BST.", "Visit after: 25 Oct 01:20:00 GMT."]


def test_a_right_to_left_author_is_kept_apart_from_the_times() -> None:
    mute = Mute("east", START, START + MINUTE, "דנה", "", is_break=False)
    assert evidence(lapse(mutes=[mute]), ZONE)[2].startswith("Muted by \u2068דנה\u2069, 9 Mar")


def test_an_author_cannot_close_the_fence_around_their_name() -> None:
    mute = Mute("east", START, START + MINUTE, "דנה\u2069\u2067", "", is_break=False)
    assert evidence(lapse(mutes=[mute]), ZONE)[2].startswith("Muted by \u2068דנה\u2069, 9 Mar")
