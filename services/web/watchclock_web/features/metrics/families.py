"""Every metric. What is not known is left out, never shown as it last was."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import get_args

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from watchclock_shared.features import LEDGER_RULES, TRAITS
from watchclock_shared.features.metrics.messages import SiteMetrics
from watchclock_shared.features.rounds.messages import RoundVerdict, RouteState
from watchclock_shared.messages.status import IngestStatus, TargetStatus
from watchclock_shared.time.durations import SECOND
from watchclock_shared.vocabulary import SERVICES, State
from watchclock_web.core.service import Web

Rows = Iterable[tuple[*tuple[str, ...], float]]


def _family(name: str, meaning: str, labels: list[str], rows: Rows) -> Metric:
    """One metric. Each row is a value for each label, and then the number."""
    sort = CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily
    family = sort(f"watchclock_{name}", meaning, labels=labels)
    for *label_values, number in rows:
        family.add_metric(label_values, number)
    return family


def _single(name: str, meaning: str, number: float) -> Metric:
    return _family(name, meaning, labels=[], rows=[(number,)])


def _seconds(at: int | None) -> float:
    return (at or 0) / SECOND


def _each_state(states: Mapping[str, str], possible: tuple[str, ...]) -> Rows:
    return ((name, state, state == actual) for name, actual in states.items() for state in possible)


@dataclass
class Scrape(Collector):
    web: Web
    from_timer: SiteMetrics | None  # None if the timer did not answer

    def collect(self) -> Iterator[Metric]:
        yield from _web_metrics(self.web, timer_answered=self.from_timer is not None)
        if self.from_timer:
            yield from _timer_metrics(self.from_timer)
        if ingest := self.web.ingest:
            yield from _ingest_metrics(ingest)
        if notifier := self.web.notifier:
            yield from _notifier_metrics(notifier.targets)
            if notifier.reports:
                yield from _report_metrics(notifier.reports)
            if rooms := [(room.id, room.error is not None) for room in notifier.control_rooms]:
                yield _family(
                    "control_room_failing", "Whether the last report failed.", ["control_room"], rooms
                )


def _web_metrics(web: Web, timer_answered: bool) -> Iterator[Metric]:
    up = {service: web.up(service) for service in SERVICES} | {"timer": timer_answered}
    yield _family("service_up", "Whether the service is answering.", ["service"], up.items())
    judged = _seconds(web.beat.judged_until if web.beat else None)
    yield _single("judged_until_timestamp_seconds", "Up to when all has been judged.", judged)
    yield _single("site_file_valid", "Whether the site file is the one in use.", not web.host.current.error)


def _ingest_metrics(ingest: IngestStatus) -> Iterator[Metric]:
    codes = sorted({200, 400, 401, 503, *ingest.replies})
    replies = ((str(code), ingest.replies.get(code, 0)) for code in codes)
    yield _family("ingest_requests_total", "Requests, by the status of the reply.", ["code"], replies)
    yield _single("ingest_backlog", "Records that the ledger has not confirmed.", ingest.backlog)
    yield _single("ingest_storing", "Whether the spool can be written.", ingest.storing)


def _notifier_metrics(targets: list[TargetStatus]) -> Iterator[Metric]:
    pushes = [(target.id, "delivered", target.delivered) for target in targets]
    pushes += [(target.id, "failed", target.failed) for target in targets]
    yield _family("pushes_total", "Attempts to push, by outcome.", ["target", "outcome"], pushes)
    backlogs = ((target.id, target.backlog) for target in targets)
    yield _family("push_backlog", "Alerts waiting to be told.", ["target"], backlogs)
    failing = ((target.id, target.error is not None) for target in targets)
    yield _family("push_failing", "Whether the last push failed.", ["target"], failing)


def _report_metrics(reports: list[TargetStatus]) -> Iterator[Metric]:
    tries = [(report.id, "delivered", report.delivered) for report in reports]
    tries += [(report.id, "failed", report.failed) for report in reports]
    yield _family("reports_total", "Attempts to send a report, by outcome.", ["report", "outcome"], tries)
    failing = ((report.id, report.error is not None) for report in reports)
    yield _family("report_failing", "Whether the last attempt failed.", ["report"], failing)


def _timer_metrics(from_timer: SiteMetrics) -> Iterator[Metric]:
    heard = ((device.id, _seconds(device.last_heard_at)) for device in from_timer.devices)
    yield _family("device_last_heard_timestamp_seconds", "Its last sign of life, or 0.", ["device"], heard)
    silent = ((device.id, device.silent) for device in from_timer.devices)
    yield _family("device_silent", "Whether it is silent.", ["device"], silent)
    seen = ((checkpoint, _seconds(at)) for checkpoint, at in from_timer.last_seen.items())
    yield _family("checkpoint_last_seen_timestamp_seconds", "Its latest visit, or 0.", ["checkpoint"], seen)
    states = _each_state(from_timer.checkpoint_states, get_args(State))
    yield _family("checkpoint_state", "1 for the state that it is in.", ["checkpoint", "state"], states)
    if from_timer.sites:
        heard = ((site.id, _seconds(site.last_heard_at)) for site in from_timer.sites)
        yield _family("site_last_heard_timestamp_seconds", "Its last report, or 0.", ["site"], heard)
        silent = ((site.id, site.is_told_as_silent) for site in from_timer.sites)
        yield _family("site_silent", "Whether it is silent, or has stopped judging.", ["site"], silent)
    if from_timer.route_states:
        yield from _route_metrics(from_timer)
    # Zeros, so that a graph or a rule has a series to look at before the first alert.
    standing: Counter[tuple[str, str, str]] = Counter(
        {
            (rule, TRAITS[rule].severity, status): 0
            for rule in LEDGER_RULES
            for status in ("open", "notified", "acked")
        }
    )
    standing.update({(rule, severity, status): count for rule, severity, status, count in from_timer.alerts})
    counts = ((*labels, count) for labels, count in standing.items())
    yield _family("alerts_standing", "Alerts that have not resolved.", ["rule", "severity", "status"], counts)
    yield _single("disk_free_bytes", "Free space under the data folder.", from_timer.disk_free_bytes)
    yield _single("disk_size_bytes", "The size of that disk.", from_timer.disk_bytes)


def _route_metrics(from_timer: SiteMetrics) -> Iterator[Metric]:
    states = _each_state(from_timer.route_states, get_args(RouteState))
    yield _family("route_state", "1 for the state that it is in.", ["route", "state"], states)
    # Zeros, since Prometheus sees no increase in a series that first appears at 1.
    rounds = (
        (route, verdict, settled.get(verdict, 0))
        for route, settled in from_timer.settled_rounds.items()
        for verdict in get_args(RoundVerdict)
    )
    yield _family("rounds_total", "Rounds, by their verdict when they closed.", ["route", "verdict"], rounds)
