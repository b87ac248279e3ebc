"""The real web app and the real timer on a virtual clock, with no process and no port.

Requests go through Flask's test client, and its questions over the in-memory bus. Ingest and the
notifier are absent: events are told as in any `Story`, and web treats both services as down.
"""

from functools import partial
from random import Random

from flask.testing import FlaskClient

from tests.support import sites
from tests.support.accounts import PASSWORD, add_person, csrf_token
from tests.support.story import Story
from watchclock.simulation.rehearsal import virtual_host
from watchclock_shared.features import AnyRecord
from watchclock_shared.features.alerts.links import AckLinks, Grant
from watchclock_shared.messages.question import Command
from watchclock_shared.messages.status import FRESH
from watchclock_shared.messages.wire import decode
from watchclock_shared.site.watch import SiteWatch
from watchclock_shared.storage.inbox import Inbox
from watchclock_shared.vocabulary import ROLES
from watchclock_timer.engine.feature import Features
from watchclock_timer.features import FEATURES
from watchclock_web.app import create_app
from watchclock_web.core.access.doors import through
from watchclock_web.core.accounts.accounts import Accounts
from watchclock_web.core.accounts.threaded import ThreadedAccounts
from watchclock_web.core.service import Web

INGEST_PORT = 8081

_COMMANDS = {
    command.__name__: command for command in Features(FEATURES).commands if issubclass(command, Command)
}


class Visitor(FlaskClient):
    """A browser that runs no scripts. It keeps its own cookies."""

    website = None

    def open(self, *arguments, **options):
        self.website.empty_inbox()
        self.website.pulse(self.website.time.now)  # so that all that the test has told is judged
        return super().open(*arguments, **options)

    def csrf_token(self):
        return csrf_token(self.get("/login").text)

    def submit(self, path, **fields):
        """Posts a form, with the CSRF token that a page would have put in it."""
        return self.post(path, data=fields | {"csrf_token": self.csrf_token()})

    def sign_in(self, name, password=PASSWORD):
        return self.submit("/login", name=name, password=password)

    @property
    def is_signed_in(self):
        return self.get("/api/v1/alerts").status_code == 200

    def copy(self):
        """Another browser that holds the cookie which this one has now."""
        name = self.application.config["SESSION_COOKIE_NAME"]
        other = self.website.visitor()
        other.set_cookie(name, self.get_cookie(name).value)
        return other


def _by_its_door(app, environ, start_response):
    door = environ.get("test.door")
    return (through(door, app) if door else app)(environ, start_response)


class Website(Story):
    """Its site has a key for each role, named after the role. `commands` is all that web sent the timer."""

    def __init__(self, folder, *parts, **options):
        super().__init__(folder, *map(sites.key, ROLES), *parts, **options)
        self.data = folder
        self.commands = []
        self._site_text = options.get("header", sites.HEADER) + "".join([*map(sites.key, ROLES), *parts])
        # A web service that has just started waits, in real time, for services that it has not heard
        # from. This one starts before the story does, so it is old enough to give up on them at once.
        self.time.move_to(sites.START - FRESH)
        self._start_web()
        self.time.move_to(sites.START)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._web_bus.stop()
        self._accounts.close()
        self.close()

    def with_site_file(self, url_mistakes=lambda targets: [None] * len(targets)):
        """Puts the site in a real file, `site_file`, which pages can edit. `reload` finds other edits."""
        self.site_file = self.data / "site" / "site.toml"
        self.site_file.parent.mkdir()
        self.site_file.write_text(self._site_text)
        self._watch = SiteWatch(self.site_file, self.data, url_mistakes, wall=lambda: self.time.now)
        self.current.source = self._watch.current.source
        self._watch.current = self.current
        return self

    def reload(self):
        self._watch.poll()
        self._watch.poll()
        self.timer.tick()
        return self

    def with_tunnel_address(self, address="https://maple.sites.test"):
        """As once its tunnel has worked. It needs a `control_room(tunnel=True)`."""
        self.current.site = self.current.site.with_tunnel_address(address)
        return self

    def add_people(self, *roles):
        """One for each role, named after it."""
        for role in roles:
            add_person(self.data, role, role)
        return self

    def visitor(self, door=None, address="198.51.100.7"):
        """With a `door`, it is on the internet at that address."""
        visitor = self.app.test_client()
        if door:
            visitor.environ_base |= {"test.door": door, "HTTP_X_FORWARDED_FOR": address}
        visitor.website = self
        return visitor

    def signed_in(self, name, password=PASSWORD, door=None):
        visitor = self.visitor(door)
        reply = visitor.sign_in(name, password)
        assert reply.status_code == 302, reply.text
        return visitor

    def api(self, path, method="GET", role="admin", **options):
        """With that role's key, or with none. A path with no leading slash is under /api/v1."""
        headers = {"Authorization": f"Bearer {sites.token(role)}"} if role else {}
        url = path if path.startswith("/") else f"/api/v1/{path}"
        return self.visitor().open(url, method=method, headers=headers, **options)

    def items(self, path, **query):
        """All the pages of a list."""
        reply = self.api(path, query_string={"limit": 1000} | query)
        assert reply.status_code == 200, reply.text
        page = reply.json
        if page["next"] is None:
            return page["items"]
        return page["items"] + self.items(path, **query | {"cursor": page["next"]})

    def raise_alarm(self, source):
        """The id of a new alert, for a fire there. The site needs a `device()`."""
        self.event("fire", source)
        return self.items("alerts", subject=f"box/{source}/fire")[0]["id"]

    def ack_link(self, alert, target="phone"):
        """The path that a push about this alert would carry, if it were sent now."""
        return AckLinks(self.data).url("", Grant(alert, target), self.time.now)

    def empty_inbox(self):
        """Hands the timer what phones have sent, as ingest would."""
        for path in Inbox(self.data).waiting():
            self.send(decode(AnyRecord, path.read_bytes()))
            path.unlink()

    def _start_web(self):
        self._web_bus = self.broker.client()
        host = virtual_host("web", self.data, self.current, self._web_bus, self.time, Random("web"))
        self._web_bus.subscribe(host.topics.internal("timer", "web/#"), self._note_command)
        self._accounts = ThreadedAccounts(Accounts(self.data, host.clock.now))
        self.web = Web(host)
        self.app = create_app(self.web, self._accounts, INGEST_PORT)
        self.app.testing = True
        self.app.wsgi_app = partial(_by_its_door, self.app.wsgi_app)
        self.app.test_client_class = Visitor
        self._web_bus.start()

    def _note_command(self, packet):
        message_type = packet.topic.split("/")[5]
        if shape := _COMMANDS.get(message_type):
            self.commands.append(decode(shape, packet.payload))
