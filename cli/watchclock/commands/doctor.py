"""`watchclock doctor`. It changes nothing, and works whether or not the services are running."""

import threading
from collections.abc import Collection, Iterator
from contextlib import closing
from datetime import UTC, tzinfo
from pathlib import Path
from random import SystemRandom

from watchclock.options import Options
from watchclock.runtime.nightly import last_backup_at
from watchclock.runtime.url_check import url_mistakes
from watchclock_ingest.feature import accepts_connection
from watchclock_ingest.features.devices.subscriptions.connection import trouble_with
from watchclock_notifier.features.sent_reports.mailer import failing_reports
from watchclock_notifier.schema import SCHEMA as DELIVERIES
from watchclock_notifier.store import failing_targets
from watchclock_shared.bus.mqtt import MqttBus
from watchclock_shared.errors import Refusal
from watchclock_shared.features.devices.site import Device
from watchclock_shared.features.rounds.site import Route
from watchclock_shared.features.uplink.calling import try_address
from watchclock_shared.features.uplink.site import ControlRoom
from watchclock_shared.messages.topics import Topics
from watchclock_shared.site.cautions import warnings
from watchclock_shared.site.load import parse_site, read_site_file
from watchclock_shared.site.model import Site
from watchclock_shared.site.urls import check_urls
from watchclock_shared.storage.alchemy import read_only
from watchclock_shared.storage.database import check, connect
from watchclock_shared.storage.disk import Disk
from watchclock_shared.storage.files import is_claimed
from watchclock_shared.storage.presence import is_lost, missing
from watchclock_shared.text.counts import say_some
from watchclock_shared.text.times import say_duration
from watchclock_shared.time.clock import EARLIEST, wall_time
from watchclock_shared.time.durations import MINUTE
from watchclock_shared.vocabulary import SERVICES
from watchclock_timer.engine.ledger.ledger import Ledger
from watchclock_timer.features.checkpoints.store.states import CheckpointStates
from watchclock_timer.features.devices.rules.states import DeviceState
from watchclock_timer.features.devices.store import DeviceStates
from watchclock_timer.features.system.rules import BACKUP_OVERDUE_AFTER
from watchclock_timer.schema import SCHEMA as LEDGER

from . import doctor_tunnels
from .backup import DATABASES
from .findings import Finding
from .next_rounds import say_next_rounds
from .verify import verify_ledger

_PATIENCE_SECONDS = 4


def checked_site(path: Path) -> Site:
    """Loads the site file, and also refuses a target whose URL the notifier could not use."""
    content = read_site_file(path)
    site = parse_site(content, path, Site)
    check_urls(site, path, content, url_mistakes)
    return site


def examine(options: Options) -> Iterator[Finding]:
    data = options.data
    site = None
    try:
        site = checked_site(options.config)
        yield Finding("ok", f"The site file {options.config} is good.")
        yield from (Finding("warn", text) for text in warnings(site))
    except Refusal as refusal:
        yield Finding("FAIL", str(refusal))
    if site:
        yield from map(_control_room, site.control_rooms)
    if site and site.tunnel:
        yield from doctor_tunnels.at_a_site(data, site)
    if site and site.tunnels:
        yield from doctor_tunnels.at_a_control_room(data, site, site.tunnels)
    if site and options.broker_url:
        yield _broker(options.broker_url, site)
    lost = [schema for schema in DATABASES if is_lost(data / schema.filename)]
    for schema in lost:
        yield Finding("FAIL", f"{missing(data / schema.filename)}.")
    if LEDGER not in lost and not (data / LEDGER.filename).exists():
        yield Finding(
            "FAIL", f"There is no ledger in {data}. Start Watchclock, or point --data at its folder."
        )
        return
    sound_databases = set()
    for schema in (*DATABASES, DELIVERIES):
        if not (data / schema.filename).exists():
            continue
        try:
            check(data / schema.filename, schema, thorough=True)
            sound_databases.add(schema.filename)
            yield Finding("ok", f"{schema.filename} is sound.")
        except Refusal as refusal:
            if schema is DELIVERIES:
                text = "cannot be used. The notifier makes a new one when it next starts"
                yield Finding("warn", f"{schema.filename} {text}.")
            else:
                yield Finding("FAIL", f"{refusal}.")
    if LEDGER.filename in sound_databases:
        yield from _seals(data, site.zone if site else UTC)
    yield _services(data)
    yield _disk(data)
    yield _nightly_backup(data)
    if site and LEDGER.filename in sound_databases:
        yield from _clocks_and_devices(data, site)
        yield from _tags(data, site)
        yield from _routes(data, site)
    if site and DELIVERIES.filename in sound_databases:
        yield from _targets(data, site)
        yield from _reports(data, site)


def _broker(url: str, site: Site) -> Finding:
    """Sends a message to ourselves through the broker, with the web service's login."""
    bus = MqttBus(url)
    heard = threading.Event()
    # That login may both write and read this topic. The running web service hears the message too, takes
    # it for the answer to a question that it never asked, and ignores it.
    echo = Topics(site.id).internal("web", f"web/answer/{SystemRandom().getrandbits(64):x}/0/1")
    bus.subscribe(echo, lambda _: heard.set())
    bus.on_connect(lambda: bus.publish(echo, b"null"))
    bus.start()
    answered = heard.wait(_PATIENCE_SECONDS)
    trouble = bus.trouble
    bus.stop()
    if answered:
        return Finding("ok", "A message went to the broker and back.")
    cause = trouble or "The broker did not hand our message back"
    return Finding(
        "FAIL", f"{cause}. Check that it is running, and that --broker has the web service's login."
    )


def _control_room(room: ControlRoom) -> Finding:
    try:
        reply = try_address(room.url)
    except Refusal as refusal:
        return Finding("FAIL", f'The control room "{room.id}" is out of reach. {refusal}.')
    return Finding("ok", f'The control room "{room.id}" answers, and calls this site {reply.site_name}.')


def _seals(data: Path, zone: tzinfo) -> Iterator[Finding]:
    try:
        found = verify_ledger(data, zone)
    except Refusal as refusal:
        yield Finding("warn", f"{refusal}.")
        return
    if found.differences:
        yield Finding(
            "FAIL", f"The sealed record has been altered. {found.differences[0]} Run `watchclock verify`."
        )
    elif found.seals:
        yield Finding("ok", found.agreement)


def _services(data: Path) -> Finding:
    stopped = [service for service in SERVICES if not is_claimed(data, service)]
    if stopped:
        return Finding(
            "FAIL", f"Not running: {', '.join(stopped)}. Start Watchclock, and read its log if it stops."
        )
    return Finding("ok", "All four services are running.")


def _disk(data: Path) -> Finding:
    disk = Disk.under(data)
    room = f"The disk has {disk.free // 1_000_000:,} MB free."
    if disk.low:
        return Finding("FAIL", f"{room} Free some, or lower picture_megabytes or keep_backups.")
    return Finding("ok", room)


def _nightly_backup(data: Path) -> Finding:
    now = wall_time()
    last_at = last_backup_at(data, now)
    if last_at and now - last_at <= BACKUP_OVERDUE_AFTER:
        return Finding("ok", f"The last nightly backup is {say_duration(now - last_at)} old.")
    return Finding(
        "warn", "There is no recent nightly backup. One is due ten minutes after a start; see the log."
    )


def _clocks_and_devices(data: Path, site: Site) -> Iterator[Finding]:
    with read_only(data / LEDGER.filename) as connection:
        ledger = Ledger(connection)
        head = ledger.head
        states = ledger[DeviceStates].all
    now = wall_time()
    yield _computer_clock(behind_by=max(head.judged_until, EARLIEST) - now)
    for device in site.devices:
        yield from _device(device, states.get(device.id), now)


def _computer_clock(behind_by: int) -> Finding:
    if behind_by > 2 * MINUTE:
        return Finding(
            "FAIL",
            f"This computer's clock is {say_duration(behind_by)} behind the ledger. "
            "Set it. If it is right, start Watchclock, and say so on the Setup page.",
        )
    return Finding("ok", "This computer's clock is not behind the ledger.")


def _device(device: Device, state: DeviceState | None, now: int) -> Iterator[Finding]:
    name = f'Device "{device.id}"'
    faults = []
    if state and state.silent:
        suspects = (
            "that it is running, and its broker" if device.mqtt else "its power, its cable and the URL in it"
        )
        faults.append(f"is silent. Check {suspects}")
    if device.mqtt and (trouble := trouble_with(device.mqtt, device.subscription.all_filters)):
        faults.append(f"cannot be heard. {trouble}")
    if state and state.unreadable:
        faults.append("sends what cannot be read. Check its format; the Setup page shows its requests")
    if state and state.clock_wrong:
        out_by = say_duration(abs(state.offset or 0))
        faults.append(f"has a clock that is {out_by} out. Set its time and zone")
    if device.probe and not accepts_connection(device.probe):
        faults.append("does not answer its probe. Check the address and port")
    for fault in faults:
        yield Finding("FAIL", f"{name} {fault}.")
    if not (state and state.last_sign):
        remedy = "See the Setup page" if device.mqtt else "Give it the URL from the Setup page"
        yield Finding("warn", f"{name} has never been heard. {remedy}.")
    elif not faults:
        yield Finding("ok", f"{name} was heard {say_duration(now - state.last_sign)} ago.")


def _tags(data: Path, site: Site) -> Iterator[Finding]:
    tagged = [point.id for point in site.tagged.values()]
    if not tagged:
        return
    seen = _ever_visited(data, tagged)
    if never_seen := [name for name in tagged if name not in seen]:
        yield Finding(
            "warn",
            f"No label has been scanned yet at {say_some(never_seen)}. "
            "Print the labels from the Setup page, put them up, and scan each one.",
        )
    else:
        yield Finding("ok", "Every checkpoint with a tag has had a check-in.")


def _ever_visited(data: Path, checkpoints: Collection[str]) -> set[str]:
    with read_only(data / LEDGER.filename) as connection:
        states = Ledger(connection)[CheckpointStates].some(checkpoints)
    return {name for name, state in states.items() if state.seen_here}


def _routes(data: Path, site: Site) -> Iterator[Finding]:
    seen = _ever_visited(data, site.routes_through)
    for route in site.routes:
        yield _route(route, site, never_seen=[name for name in route.checkpoints if name not in seen])


def _route(route: Route, site: Site, never_seen: list[str]) -> Finding:
    if not never_seen:
        return Finding("ok", say_next_rounds(route, site, wall_time()))
    named = say_some(never_seen)
    return Finding(
        "warn",
        f'Route "{route.id}" has never had a check-in at {named}, so no round of it has been done. '
        "Check in there, and see the Setup page.",
    )


def _targets(data: Path, site: Site) -> Iterator[Finding]:
    with closing(connect(data / DELIVERIES.filename, "query_only=ON")) as connection:
        failing = failing_targets(connection)
    for target in site.targets:
        if error := failing.get(target.id):
            yield Finding(
                "FAIL", f'Pushes to "{target.id}" fail: {error}. Check its url, then send a test push.'
            )
        else:
            yield Finding("ok", f'No push to "{target.id}" is failing.')


def _reports(data: Path, site: Site) -> Iterator[Finding]:
    with closing(connect(data / DELIVERIES.filename, "query_only=ON")) as connection:
        failing = failing_reports(connection)
    for report in site.reports:
        if error := failing.get(report.id):
            yield Finding(
                "FAIL", f'The report "{report.id}" fails: {error}. Check its url, then send a test.'
            )
        else:
            yield Finding("ok", f'The report "{report.id}" is not failing.')
