"""Who may reach each URL. The tables are copied from the manual, and must never be read from the code."""

import re

LOWEST_FIRST = ["subscriber", "client", "viewer", "guard", "supervisor", "admin"]
PEOPLE = ["client", "viewer", "guard", "supervisor", "admin"]

LOWEST_ROLE = {
    # docs/reference/api.md
    "GET /api/v1/openapi.json": "subscriber",
    "GET /api/v1/asyncapi.json": "subscriber",
    "GET /api/v1/alerts": "subscriber",
    "GET /api/v1/alerts/<alert>": "subscriber",
    "GET /api/v1/feed": "subscriber",
    "GET /api/v1/checkpoints": "viewer",
    "GET /api/v1/devices": "viewer",
    "GET /api/v1/watchers": "viewer",
    "GET /api/v1/sites": "viewer",
    "GET /api/v1/morning.csv": "viewer",
    "GET /site/<site_id>": "viewer",
    "GET /site/<site_id>/open": "viewer",
    "GET /morning": "viewer",
    "GET /setup/sites": "admin",
    "POST /setup/sites": "admin",
    "GET /setup/control-room": "admin",
    "POST /setup/control-room": "admin",
    "GET /start/sites": "admin",
    "POST /start/sites": "admin",
    "GET /start/ready": "admin",
    "GET /api/v1/targets": "viewer",
    "GET /api/v1/visits": "viewer",
    "GET /api/v1/routes": "viewer",
    "GET /api/v1/rounds": "viewer",
    "GET /api/v1/rounds/<round>": "viewer",
    "POST /api/v1/rounds/<round>/excuse": "supervisor",
    "DELETE /api/v1/rounds/<round>/excuse": "supervisor",
    "POST /api/v1/routes/<route>/mute": "supervisor",
    "DELETE /api/v1/routes/<route>/mute": "supervisor",
    "GET /api/v1/events": "viewer",
    "GET /api/v1/alerts/<alert>/history": "viewer",
    "GET /api/v1/lapses": "viewer",
    "GET /api/v1/drills": "viewer",
    "GET /api/v1/report": "client",
    "POST /api/v1/alerts/<alert>/ack": "guard",
    "POST /api/v1/alerts/<alert>/reached": "supervisor",
    "POST /api/v1/alerts/ack": "guard",
    "POST /api/v1/alerts/<alert>/notes": "guard",
    "POST /api/v1/alerts/<alert>/reminder": "guard",
    "DELETE /api/v1/alerts/<alert>/reminder": "guard",
    "POST /api/v1/checkpoints/<checkpoint>/break": "guard",
    "DELETE /api/v1/checkpoints/<checkpoint>/break": "guard",
    "POST /api/v1/checkpoints/<checkpoint>/mute": "supervisor",
    "DELETE /api/v1/checkpoints/<checkpoint>/mute": "supervisor",
    "POST /api/v1/lapses/<lapse>/excuse": "supervisor",
    "DELETE /api/v1/lapses/<lapse>/excuse": "supervisor",
    "POST /api/v1/targets/<target>/test": "supervisor",
    "POST /api/v1/scans": "guard",
    "POST /api/v1/phone/take": "guard",
    "POST /api/v1/panic": "guard",
    "POST /api/v1/checkpoints/<checkpoint>/ok": "guard",
    "GET /api/v1/checkpoints/<checkpoint>/place": "viewer",
    "POST /api/v1/checkpoints/<checkpoint>/place": "supervisor",
    "DELETE /api/v1/checkpoints/<checkpoint>/place": "supervisor",
    "GET /api/v1/scans/photos/<name>": "supervisor",
    "GET /api/v1/sent-reports": "client",
    "GET /api/v1/sent-reports/<sent>/pdf": "client",
    "GET /api/v1/scheduled-reports": "viewer",
    "POST /api/v1/scheduled-reports/<report>/test": "admin",
    "GET /api/v1/entries": "client",
    "GET /api/v1/entries/<number>": "client",
    "GET /api/v1/entries/<number>/photos/<position>": "client",
    "POST /api/v1/entries": "guard",
    "POST /api/v1/entries/<number>/close": "guard",
    "POST /api/v1/entries/<number>/release": "supervisor",
    "DELETE /api/v1/entries/<number>/release": "supervisor",
    "GET /api/v1/shifts": "viewer",
    "POST /api/v1/shift/on": "guard",
    "POST /api/v1/shift/off": "guard",
    "POST /api/v1/shifts/<number>/stay": "guard",
    "POST /api/v1/shifts/<number>/off": "supervisor",
    "POST /api/v1/lapses/<lapse>/reason": "guard",
    "POST /api/v1/rounds/<round>/reason": "guard",
    "POST /api/v1/reasons/<reason>/withhold": "supervisor",
    "DELETE /api/v1/reasons/<reason>/withhold": "supervisor",
    "POST /api/v1/reasons/<reason>/release": "supervisor",
    "DELETE /api/v1/reasons/<reason>/release": "supervisor",
    "POST /api/v1/scheduled-reports/<report>/send": "supervisor",
    "GET /api/v1/seals": "client",
    "POST /api/v1/clock": "admin",
    "GET /metrics": "viewer",
    # docs/reference/people.md
    "GET /": "viewer",
    "GET /stream": "viewer",
    "GET /history": "viewer",
    "GET /history/<tab>": "viewer",
    "GET /checkpoints/<checkpoint>": "viewer",
    "GET /checkpoints/<checkpoint>/photographs": "supervisor",
    "GET /alerts/<alert>": "viewer",
    "GET /api/v1/pictures/<name>": "viewer",
    "GET /report": "client",
    "GET /rounds/<round>": "viewer",
    "GET /sent-reports": "client",
    "GET /seals": "client",
    "GET /releases": "supervisor",
    "GET /drills": "viewer",
    "GET /entries/<number>": "client",
    "GET /shift": "guard",
    "POST /shift": "guard",
    "GET /people/site-phone": "admin",
    "POST /people/site-phone": "admin",
    "GET /setup": "admin",
    "GET /setup/address/<path>/<holder>": "admin",
    "GET /setup/edit": "admin",
    "GET /setup/edit/<table>": "admin",
    "GET /setup/edit/<table>/entry/<entry_id>": "admin",
    "POST /setup/edit/<table>/entry/<entry_id>": "admin",
    "GET /setup/edit/<table>/entry/<entry_id>/remove": "admin",
    "POST /setup/edit/<table>/entry/<entry_id>/remove": "admin",
    "POST /setup/edit/<table>/entry/<entry_id>/secret": "admin",
    "GET /setup/edit/<table>/new": "admin",
    "POST /setup/edit/<table>/new": "admin",
    "POST /setup/edit/alarm/entry/<entry_id>/move": "admin",
    "POST /setup/edit/route/rounds": "admin",
    "GET /setup/edit/site": "admin",
    "POST /setup/edit/site": "admin",
    "GET /setup/export": "admin",
    "GET /setup/import": "admin",
    "POST /setup/import": "admin",
    "POST /setup/kinds": "admin",
    "GET /setup/sources": "admin",
    "POST /setup/sources": "admin",
    "GET /setup/sources/rows": "admin",
    "GET /setup/supervision": "admin",
    "POST /setup/supervision": "admin",
    "GET /setup/versions": "admin",
    "GET /setup/versions/<version_id>": "admin",
    "POST /setup/versions/<version_id>": "admin",
    "POST /setup/versions/last-good": "admin",
    "GET /start": "admin",
    "GET /start/address": "admin",
    "POST /start/address": "admin",
    "GET /start/done": "admin",
    "GET /start/examples": "admin",
    "POST /start/examples": "admin",
    "GET /start/guard": "admin",
    "POST /start/guard": "admin",
    "GET /setup/edit/site/addresses": "admin",
    "GET /start/name": "admin",
    "POST /start/name": "admin",
    "GET /start/phone": "admin",
    "POST /start/phone": "admin",
    "GET /start/points": "admin",
    "POST /start/points": "admin",
    "GET /start/rounds": "admin",
    "GET /start/route": "admin",
    "POST /start/route": "admin",
    "GET /start/test": "admin",
    "GET /start/zone": "admin",
    "POST /start/zone": "admin",
    "GET /people": "admin",
    "POST /people": "admin",
    "GET /people/<person_id>": "admin",
    "POST /people/<person_id>": "admin",
    "GET /people/<person_id>/phone": "admin",
    "POST /people/<person_id>/phone": "admin",
    "GET /labels": "admin",
    "GET /labels/<checkpoint>/replace": "admin",
    "POST /labels/<checkpoint>/replace": "admin",
    "GET /patrol/scanned": "guard",
    "POST /patrol/language": "guard",
    # Everyone who can sign in has these, and the lowest of them is a client.
    "GET /account": "client",
    "POST /account": "client",
    "POST /logout": "client",
}
# With the status that a stranger gets. The two links prove themselves, so a made-up one is refused.
OPEN_TO_ANYONE = {
    "GET /here": 200,
    "GET /healthz": 503,  # this site has a target, and no notifier
    "GET /static/<path:filename>": 200,
    "GET /static/languages.js": 200,
    "GET /language": 200,
    "POST /language": 400,
    "GET /login": 200,
    "POST /login": 401,
    "GET /welcome/<token>": 404,
    "POST /welcome/<token>": 404,
    "GET /phone/<code>": 410,
    "POST /phone/<code>": 410,
    "GET /t/<tag>": 404,
    # The patrol page holds nothing of the site, so that a phone may keep it for when there is no signal.
    "GET /patrol": 200,
    "GET /patrol/state": 200,
    "GET /patrol.webmanifest": 200,
    "GET /patrol-worker.js": 200,
    "GET /operator/<ticket>": 410,
    "GET /panic": 404,  # these three are only for a site with a tunnel, on its own network
    "POST /panic": 404,
    "POST /panic/answer": 404,
    "GET /ack/<token>": 403,
    "POST /ack/<token>": 403,
    "GET /ack/<token>/picture": 403,
}
NOT_FOR_KEYS = {"GET /account", "POST /account"}


def method_and_path(url):
    method, pattern = url.split()
    return method, re.sub(r"<\w+>", "1", pattern).replace("<path:filename>", "icon.svg")


def send(visitor, url):
    method, path = method_and_path(url)
    headers = {} if method == "GET" else {"X-CSRFToken": visitor.csrf_token()}
    return visitor.open(path, method=method, headers=headers)


def is_let_in(reply):
    """A client who asks for the wall is led to the report instead."""
    return reply.status_code not in (401, 403) and reply.location != "/report"


def at_least(lowest):
    """A subscriber and a client have nothing in common."""
    return [
        role
        for role in LOWEST_FIRST[LOWEST_FIRST.index(lowest) :]
        if (lowest, role) != ("subscriber", "client")
    ]


def served_by(app):
    return {
        f"{method} {rule.rule}"
        for rule in app.url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
    }
