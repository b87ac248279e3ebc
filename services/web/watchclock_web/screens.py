"""What an open page shows that must be kept live."""

from dataclasses import dataclass

from watchclock_shared.vocabulary import Role


@dataclass(frozen=True)
class Wall:
    """`area`, `find` or `route` narrows its routes and checkpoints."""

    area: str | None = None
    find: str | None = None
    route: str | None = None


@dataclass(frozen=True)
class AlertPage:
    alert: str


Content = Wall | AlertPage


@dataclass(frozen=True)
class Screen:
    """Screens that are equal are drawn once. With no `content` the page is a snapshot in a live frame."""

    role: Role  # it decides which buttons are offered
    content: Content | None = None
