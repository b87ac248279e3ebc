"""The endpoint for watchers."""

from watchclock_shared.features.watchers.messages import AskWatchers, WatcherView
from watchclock_shared.messages.question import Page
from watchclock_web.core.api.endpoints import Api
from watchclock_web.core.api.parameters import Paged
from watchclock_web.core.context import ask

api = Api()


@api.endpoint("GET", "/watchers", "viewer")
def watchers(query: Paged) -> Page[WatcherView]:
    """Watchers, by id."""
    return ask(AskWatchers(**query.model_dump()))
