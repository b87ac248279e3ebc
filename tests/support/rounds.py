"""What stories about rounds have in common. Each starts at 10:00, as its first round opens."""

from . import sites
from .story import offset

BOX = sites.device(heartbeat="30s")
POINTS = sites.route_points()


def two_hourly(**keys):
    return sites.route(**{"every": "2h", "within": "45m"} | keys)


def walk(story, minute, points=("north", "east", "south")):
    """One point a minute."""
    for step, name in enumerate(points):
        story.until(f"{minute + step}m").visit(name)
    return story


def rounds(story):
    """When each is due, and its verdict."""
    return [(offset(each.due_at), each.verdict) for each in story.rounds()]


def round_alerts(story):
    return [alert for alert in story.alerts() if alert.rule == "round"]


def told(story):
    """When each round's alert opened, and why it ended."""
    return [(offset(alert.opened_at), alert.reason) for alert in round_alerts(story)]
