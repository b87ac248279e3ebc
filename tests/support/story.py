"""The real timer on a virtual clock, told as a story. Times are offsets such as "61m"."""

from tests.support.sites import START, site
from watchclock.simulation.rehearsal import Rehearsal, check_in
from watchclock_shared.features.checkpoints.messages import AskCheckpoints
from watchclock_shared.features.devices.records import Heard
from watchclock_shared.features.history.messages import AskEvents
from watchclock_shared.features.phones.records import Scan, Who
from watchclock_shared.features.reports.messages import AskReport
from watchclock_shared.features.watchers.records import Condition, WatcherReport
from watchclock_shared.messages.alerts import AskFeed
from watchclock_shared.messages.records import Downtime, Event
from watchclock_shared.time.durations import DAY, SECOND, parse_duration, spell_duration


def at(offset):
    return START + parse_duration(offset)


def offset(instant):
    return None if instant is None else spell_duration(instant - START)


def who(name):
    return Who(name, f"person:{name.lower()}")


class Story(Rehearsal):
    """Devices with a heartbeat send it by themselves, until they are taken out of `beating`."""

    def __init__(self, folder, *parts, **options):
        super().__init__(site(*parts, **options), folder, START)
        self.beating = {each.id for each in self.current.site.devices if each.heartbeat}

    def until(self, when):
        step = 30 * SECOND
        for beat in range(self.time.now - self.time.now % step + step, at(when) + 1, step):
            for device in sorted(self.beating):
                self.hear(beat, Heard(device))
        self.pulse(at(when))
        return self

    def send(self, record):
        self.hear(self.time.now, record)
        return self

    def visit(self, name="east", happened=None):
        return self.send(
            check_in(self.current.site.checkpoint[name], at(happened) if happened else None, self.time.now)
        )

    def scan(self, name="roof", by="Aisha", age="0s", **fields):
        """As it comes from the inbox. `how="phone"` makes it an "I'm OK"."""
        fields = {"id": self.rpc.new_id()} | fields
        return self.send(Scan(checkpoint=name, by=who(by), age=parse_duration(age), **fields))

    def event(self, kind, source="gate", device="box", **fields):
        event = Event(source, kind, **fields)
        return self.send(Heard(device, [event], time=event.time))

    def report(self, *keys, time=None, watcher="certs"):
        conditions = [key if isinstance(key, Condition) else Condition(key) for key in keys]
        return self.send(WatcherReport(watcher, conditions, time and at(time)))

    def off_until(self, when):
        self.hear(at(when), Downtime(self.time.now, "off"))
        return self

    def edit(self, *parts, **options):
        self.pulse(self.time.now)
        self.current.site = site(*parts, **options)
        self.timer.tick()
        return self

    def do(self, command, *arguments, role="supervisor"):
        return self.ask(command(*arguments, id=self.rpc.new_id(), author=f"a {role}", role=role))

    def told(self):
        return [
            (a.rule, a.subject, offset(a.opened_at), offset(a.resolved_at), a.reason) for a in self.alerts()
        ]

    def verdicts(self):
        return [(x.checkpoint, offset(x.start), offset(x.end), x.verdict) for x in self.lapses()]

    def point(self, name="east"):
        return next(each for each in self.ask(AskCheckpoints(limit=1000)).items if each.id == name)

    def events(self):
        return self.ask(AskEvents(limit=1000)).items[::-1]

    def feed(self):
        return self.ask(AskFeed(0, 1000)).items

    def patrol_report(self, start=START - DAY, end=START + 1000 * DAY):
        return self.ask(AskReport(start, end))
