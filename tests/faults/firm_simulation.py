"""Seeded faults at a control room, at its sites and between them, then proof that each alert was told once.

python -m tests.faults.firm_simulation FIRST_SEED COUNT
"""

from collections import Counter, defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

from tests.faults.simulation import run_seeds
from tests.support import sites
from tests.support.firm import Firm, LinkFaults, alerts_of, back_up, ledger_of, restore
from tests.support.world import Faults
from watchclock_shared.features.alerts.messages import Acknowledge, AddNote
from watchclock_shared.features.control_room.link import SiteReport
from watchclock_shared.features.watchers.records import Condition
from watchclock_shared.messages.wire import decode
from watchclock_shared.time.durations import DAY, FOREVER, HOUR, MINUTE, SECOND
from watchclock_timer.engine.publish.state import StatePublisher
from watchclock_timer.features.control_room.store import Aliases, Orders

SILENT_AFTER = 20 * SECOND
_CLOCK_ERRORS = [0, 0, 7 * SECOND, -3 * MINUTE, 9 * HOUR, -2 * DAY, 365 * DAY]
_AT_A_SITE = ("ingest", "timer", "notifier")


class Night:
    def __init__(self, firm, names):
        self.firm, self.room, self.random = firm, firm.room, firm.random
        self.sites = {}
        for name in names:
            parts = [
                sites.device(),
                sites.checkpoint(threshold="15s"),
                sites.watcher(),
                sites.control_room(name),
            ]
            self.sites[name] = firm.add_site(name, *parts, clock_error=self.random.choice(_CLOCK_ERRORS))
            self.sites[name].crash("web")
            self.sites[name].report()
        self.counts = Counter()
        self.restored = set()
        self.former_aliases = {}  # those that the control room had before a restore
        self.notes = {}  # each one's site, by its text
        self.room_deaf_at = []  # each time that its ingest died
        self.room.after_crash = self._after_room_crash
        firm.run("5s")

    def storm(self):
        firm, random = self.firm, self.random
        everyone = [self.room, *self.sites.values()]
        for world in everyone:
            back_up(world)
        firm.faults = LinkFaults(*(random.choice([0, 0.05, 0.2]) for _ in range(3)))
        for world in everyone:
            world.faults = Faults(
                *(random.choice([0, 0, 0.05]) for _ in range(3)), crash=random.choice([0, 0, 0.003])
            )
        outcomes = ["ok"] * random.choice([3, 50]) + ["refuse", "timeout after arriving"]
        self.room.receiver = lambda *_: random.choice(outcomes)
        for number in range(24):
            self._act(number, random.choice(list(self.sites)))
            if random.random() < 0.3:
                self._mishap(random.choice(everyone))
            firm.run(random.choice([0, 100, 1000, 2500, 6000]))

    def heal(self):
        firm = self.firm
        firm.faults, self.room.receiver = LinkFaults(), lambda *_: "ok"
        firm.cut.clear()
        for world in (self.room, *self.sites.values()):
            world.faults = Faults()
            self._start(world)
        firm.run("8s")
        for _ in range(40):
            firm.run("5s")
            try:
                return self.check()
            except AssertionError as error:
                unmet = error
        raise unmet

    def _act(self, number, name):
        site, random = self.sites[name], self.random
        roll = random.random()
        if roll < 0.3:
            site.event(random.choice(["fall", "intrusion"]), source=f"spot-{number}")
        elif roll < 0.4:  # a critical alert that ends by itself
            site.report(Condition(f"fire-{number}", severity="critical"))
        elif roll < 0.55:
            site.report(*(key for key in "ab" if random.random() < 0.5))
        elif roll < 0.65:
            site.event("input", "east")
        elif roll < 0.75 and "notifier" in site.processes and (own := alerts_of(site)):
            order = Acknowledge([random.choice(own).id], id=f"at-site-{number}", author="Raj", role="guard")
            site.processes["notifier"].host.rpc.ask("timer", order)
        elif "web" in self.room.processes and (copies := alerts_of(self.room, "remote")):
            copy, text = random.choice(copies), f"note {number}"
            signed = {"id": text, "author": "Ann", "author_id": "person:ann", "role": "supervisor"}
            order = AddNote(copy.id, text, **signed) if roll < 0.9 else Acknowledge([copy.id], text, **signed)
            self.notes[text] = copy.facts.site
            self.room.processes["web"].host.rpc.ask("timer", order)

    def _mishap(self, world):
        firm, random = self.firm, self.random
        mishap = random.choice(["crash", "power", "cut", "cut", "restore", "back up"])
        self.counts[mishap] += 1
        lasting = random.choice([500, 8 * SECOND, 30 * SECOND])
        if mishap == "back up":
            back_up(world)
            return
        if mishap == "cut":
            cut = set(self.sites.values()) if world is self.room else {world}
            firm.cut |= cut
            self.room.later(lasting, None, lambda: firm.cut.difference_update(cut))
            return
        if mishap == "crash":
            world.crash(random.choice(_AT_A_SITE))
        elif mishap == "power":
            world.power_cut()
        else:
            self.former_aliases |= _aliases_of(world)
            restore(world)
            self.restored.add(world)
            if random.random() < 0.5:  # as on another computer
                for file in [*world.folder.glob("*spool.db*"), *world.folder.glob("folder.key")]:
                    file.unlink()
        world.later(lasting, None, lambda: self._start(world))

    def _start(self, world):
        for service in (*_AT_A_SITE, "web") if world is self.room else _AT_A_SITE:
            world.start(service)

    def _after_room_crash(self, process):
        if process.name == "ingest":
            self.room_deaf_at.append(self.room.time.now)
        if process.name == "notifier":
            for delivery in self.room.delivered:
                delivery.uncertain = delivery.uncertain or delivery.at == self.room.time.now

    def check(self):
        at_room = alerts_of(self.room)
        assert not [each.title for each in at_room if each.rule in ("rule_failed", "site_doubled")]
        with_a_broken_chain = {self.sites[each.facts.site] for each in at_room if each.rule == "seal_broken"}
        assert with_a_broken_chain <= self.restored
        assert not any(self.room["notifier"].deliveries.owed.values()), "pushes are still owed"
        with ledger_of(self.room) as ledger:
            assert not ledger[Orders].all, "a command never reached its site"
        copies = defaultdict(list)
        for each in at_room:
            copies[each.subject].append(each)
        aliases = _aliases_of(self.room)
        told = self._told(aliases)
        for name, site in self.sites.items():
            self._check_alerts(name, site, copies, aliases, told)
            self._check_commands(name, site, at_room)
        self._check_silences([each for each in at_room if each.rule == "site_silent"])
        self.counts.update(alerts=sum(each.rule == "remote" for each in at_room), commands=len(self.notes))
        return self.counts

    def _told(self, aliases):
        """For each alert, whether each first push of it may have been thought not to arrive."""
        told = defaultdict(list)
        for delivery in self.room.delivered:
            for kind, alert in delivery.push.about:
                if kind == "first" and alert.rule == "remote":
                    identity = alert.facts.identity()
                    told[aliases.get(identity, identity)].append(delivery.uncertain)
        assert all(each.count(False) <= 1 for each in told.values()), "an alert was told twice"
        return told

    def _check_alerts(self, name, site, copies, aliases, told):
        own = [each for each in alerts_of(site) if each.rule != "control_room_unreachable"]
        assert not [each for each in own if each.rule == "rule_failed"]
        subjects = {each.id: aliases.get(f"{name}/{each.id}", f"{name}/{each.id}") for each in own}
        standing = {subjects[each.id] for each in own if not each.resolved_at}
        for alert in own:
            subject = subjects[alert.id]
            assert copies[subject], f"an alert is lost: {alert}"
            assert len(copies[subject]) == 1, "an alert is doubled"
            [copy] = copies[subject]
            assert (copy.resolved_at is None) == (subject in standing), (
                f"a copy is out of step: {alert} {copy}"
            )
            assert not (copy.facts.lost_at or (alert.acked_at and not copy.acked_at)), (
                f"a copy is stale: {copy}"
            )
            is_owed = not alert.resolved_at or (alert.severity == "critical" and alert.reason != "withdrawn")
            if copy.acked_at and self.restored & {site, self.room}:
                is_owed = False  # what a restore brings back is not pushed if someone has answered it
            was_told = told[subject] or told[self.former_aliases.get(subject)]
            assert was_told or not is_owed or alert.seeded, f"an alert was never told: {alert} {copy}"
        for subject, [copy, *_] in ((key, each) for key, each in copies.items() if each):
            if copy.rule == "remote" and copy.facts.site == name and subject not in subjects.values():
                assert site in self.restored, "a site has an alert that it never raised"
                assert copy.resolved_at or copy.facts.lost_at, (
                    f"an alert that its site lost does not say so: {copy}"
                )

    def _check_commands(self, name, site, at_room):
        with ledger_of(site) as ledger:
            noted = Counter(each.text for each in ledger.actions.latest_by_people(1000) if each.text)
        assert max(noted.values(), default=0) <= 1, "a command was obeyed twice"
        given = {
            each.note for alert in at_room for each in alert.responses if self.notes.get(each.note) == name
        }
        assert given <= noted.keys() or site in self.restored, "a command was lost"

    def _check_silences(self, silences):
        assert all(each.resolved_at or each.well_since for each in silences), "a site is still silent"
        for alert in silences:
            since = alert.opened_at - SILENT_AFTER
            site = self.sites[alert.subject]
            signs = [
                at
                for at, sender, _, body in self.firm.requests
                if sender is site and since + 50 < at - _behind(body) and at < alert.opened_at
            ]
            assert not signs, "a site that was heard is called silent"
            assert not [at for at in self.room_deaf_at if since < at < alert.opened_at], (
                "a site is called silent for the control room's own outage"
            )
        self.counts["silences"] = len(silences)


def _aliases_of(world):
    with ledger_of(world) as ledger:
        return {name: alias.subject for name, alias in ledger[Aliases].all.items()}


def _behind(body):
    ago = decode(SiteReport, body).judged_seconds_ago
    return ago * SECOND if ago is not None and ago < 15 else FOREVER


def simulate(seed):
    """Counts of all that happened. Raises if a promise was broken."""
    names = ["maple", "oak", "elm"][: 2 + (seed % 4 == 0)]
    watched = [sites.watched_site(name, silent_after=f"{SILENT_AFTER // SECOND}s") for name in names]
    with (
        TemporaryDirectory() as folder,
        mock.patch.object(StatePublisher, "tick", lambda *_: SECOND),  # nothing here reads it, and it is slow
        Firm(Path(folder), *watched, sites.target(), seed=seed) as firm,
    ):
        night = Night(firm, names)
        night.storm()
        return night.heal()


if __name__ == "__main__":
    run_seeds(simulate)
