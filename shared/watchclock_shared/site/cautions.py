"""Entries of a site file that are allowed, but are unlikely to do what was meant."""

import difflib
from collections.abc import Iterator
from dataclasses import dataclass, replace

from watchclock_shared.features import Rule
from watchclock_shared.features.checkpoints.site import Checkpoint
from watchclock_shared.features.devices.site import NUMBERED_SOURCES, Device, never_sent
from watchclock_shared.features.devices.vendor_kinds import kinds_now
from watchclock_shared.features.phones.tags import why_labels_cannot_be_printed
from watchclock_shared.features.rounds.site import Route, likely_shortest
from watchclock_shared.text.times import say_duration
from watchclock_shared.time.durations import spell_duration
from watchclock_shared.vocabulary import KINDS

from .model import Site

_SEE_NO_PERSON = {"hikvision", "uniview", "aibox"}  # unless the model tells a person from other motion


@dataclass(frozen=True, kw_only=True)
class Caution:
    """One such entry, worded twice: for someone who edits the file, and for someone who only sees forms."""

    for_file: str
    for_page: str
    table: str  # where it is mended
    entry_id: str | None = None
    is_a_guess: bool = False  # that its checkpoint will get no visit, which one visit disproves


def cautions(site: Site) -> Iterator[Caution]:
    for target in site.targets:
        if target.prompts and not site.routes:
            yield Caution(
                for_file=f'Target "{target.id}" asks for prompts, but there is no [[route]], '
                "so it will get none.",
                for_page=f"{target.label} asks for prompts, but there is no route, so it will get none.",
                table="notify",
                entry_id=target.id,
            )
    yield from _guards_calls_unheard(site)
    for device in site.devices:
        for point in site.checkpoints_on[device.id]:
            yield from _unlikely_to_be_visited(point, device)
    for route in site.routes:
        yield from _timing(route)
    yield from _idle_duties(site)
    yield from _misspelt_kinds(site)
    yield from _brands_own_names(site)


def _guards_calls_unheard(site: Site) -> Iterator[Caution]:
    in_use: list[Rule] = ["panic"] if site.uses_phones else []
    if any(point.kind.is_a_check_call for point in site.checkpoints):
        in_use.append("welfare")
    for rule in in_use:
        if site.targets and not any(target.takes(rule, "critical") for target in site.targets):
            yield Caution(
                for_file=f"No [[notify]] target takes {rule} alerts, so they reach no phone. "
                f'Add "{rule}" to the rules of one.',
                for_page=f"No target takes {rule} alerts, so they reach no phone.",
                table="notify",
            )


def _unlikely_to_be_visited(point: Checkpoint, device: Device) -> Iterator[Caution]:
    unsent = {"input", "access"}  # a camera's channel sends what it sees, and neither of these is seen
    if device.format in _SEE_NO_PERSON and not point.kinds:
        unsent.add("person")
    on_channel = device.format in NUMBERED_SOURCES and point.sources[0].startswith("channel:")
    if why := never_sent(device, point.sources):
        yield _about(point, f"can never be visited: {why}. Set its source to one of those.")
    elif on_channel and set(point.listens_to) <= unsent:
        guess = _about(
            point,
            f"waits for {' or '.join(point.listens_to)}, which a {device.format} camera is unlikely to send. "
            "Set its kinds to what the Setup page shows.",
        )
        yield replace(guess, is_a_guess=True)


def _timing(route: Route) -> Iterator[Caution]:
    def about(for_file: str, for_page: str) -> Caution:
        return Caution(
            for_file=f'Route "{route.id}" {for_file}',
            for_page=f"{route.label} {for_page}",
            table="route",
            entry_id=route.id,
        )

    if not route.shortest and (likely := likely_shortest(len(route.checkpoints))):
        why = 'so even a short reboot turns a skipped round into "cannot tell".'
        yield about(
            f'has no shortest, {why} Add shortest = "{spell_duration(likely)}", or its quickest honest walk.',
            f"has no quickest honest walk, {why} Try {say_duration(likely)}.",
        )
    if route.within and route.every and route.within > route.every:
        within, every = map(say_duration, (route.within, route.every))
        words = f"allows {within}, but a round is due as the next opens, after {every}."
        yield about(words, words)


def _idle_duties(site: Site) -> Iterator[Caution]:
    duties = [entry.duty for table in (site.checkpoints, site.routes, site.alarms) for entry in table]
    if any(duty.on_holidays for duty in duties) and not site.holidays:
        yield Caution(
            for_file="A duty names holiday, but [site] lists none. "
            "Add holidays = [2026-12-25] with your own dates.",
            for_page="Some duty hours are for holidays, but the site lists no holiday.",
            table="site",
        )
    for point in site.checkpoints:
        if point.duty.lines and not point.threshold:
            yield _about(point, "has no threshold, so its duty has no effect.")


def _misspelt_kinds(site: Site) -> Iterator[Caution]:
    used = {alarm.kind for alarm in site.alarms}
    for checkpoint in site.checkpoints:
        used.update(checkpoint.kinds or [])
    for kind in sorted(used - KINDS):
        for close in difflib.get_close_matches(kind.lower(), KINDS, n=1, cutoff=0.75):
            yield _about_kind(kind, f'The kind "{kind}" is not one of ours. Did you mean "{close}"?', site)


def _brands_own_names(site: Site) -> Iterator[Caution]:
    """A name out of the camera's manual matches nothing, if its events arrive as one of our kinds."""
    used = [(point.device, kind) for point in site.checkpoints for kind in point.kinds or []]
    used += [(alarm.device, alarm.kind) for alarm in site.alarms]
    for only_on, name in dict.fromkeys(used):
        formats = {device.format for device in site.devices if only_on in (None, device.id)}
        for format in sorted(formats):
            if kinds := kinds_now(format, name):
                ours = " or ".join(f'"{kind}"' for kind in kinds)
                words = f'A {format} device\'s "{name}" events arrive as {ours}. Write that in its place.'
                yield _about_kind(name, words, site)


def _about(point: Checkpoint, words: str) -> Caution:
    return Caution(
        for_file=f'Checkpoint "{point.id}" {words}',
        for_page=f"{point.label} {words}",
        table="checkpoint",
        entry_id=point.id,
    )


def _about_kind(kind: str, words: str, site: Site) -> Caution:
    for point in site.checkpoints:
        if kind in (point.kinds or []):
            return Caution(for_file=words, for_page=words, table="checkpoint", entry_id=point.id)
    return Caution(for_file=words, for_page=words, table="alarm")


def warnings(site: Site) -> Iterator[str]:
    if not (site.targets or site.control_rooms):
        yield "There is no [[notify]] target, so alerts reach the screen but no phone."
    elif site.targets and not (site.address or site.tunnel):
        yield "[site] has no url, so pushes carry no link to acknowledge them with."
    if site.tagged and not site.tunnel and (obstacle := why_labels_cannot_be_printed(site)):
        yield f"Labels cannot be printed: {obstacle}. Set url to this computer's address on the network."
    if not (site.settings.deadman or site.control_rooms):
        yield "[site] has no deadman, so nothing off site will notice if this computer dies."
    yield from (caution.for_file for caution in cautions(site))
    # Last, since a large site may have hundreds of these, and they would bury the others.
    for device in site.devices:
        if not device.supervised:
            is_on_a_route = any(point.id in site.routes_through for point in site.checkpoints_on[device.id])
            unproven = "lapses and skipped rounds" if is_on_a_route else "lapses"
            yield (
                f'Device "{device.id}" is unsupervised: with no heartbeat or probe, a cut cable looks like '
                f'a missed patrol, so its {unproven} read "cannot tell".'
            )
