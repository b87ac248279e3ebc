"""The endpoint for seals."""

from watchclock_shared.features.seals.messages import AskSeals, Seal
from watchclock_shared.messages.question import Page
from watchclock_web.core.api.endpoints import Api
from watchclock_web.core.api.parameters import SEARCH_SECONDS, Paged, Ranged
from watchclock_web.core.context import ask

api = Api()


class SealsQuery(Paged, Ranged):
    pass


@api.endpoint("GET", "/seals", "client")
def seals(query: SealsQuery) -> Page[Seal]:
    """Each sealed day's fingerprint, oldest first."""
    return ask(AskSeals(**query.as_asked()), seconds=SEARCH_SECONDS)
