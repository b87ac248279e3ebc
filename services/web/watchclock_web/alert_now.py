"""How one alert stands now, for its own page and for the page behind the link in a push."""

from dataclasses import dataclass

from watchclock_shared.features.checkpoints.messages import AskMutes
from watchclock_shared.features.history.messages import AskStory, Story
from watchclock_shared.features.rounds.messages import mute_key
from watchclock_shared.messages.evidence import Mute

from .asking import ask_service
from .picture_files import PictureFiles
from .service import Web


@dataclass(frozen=True)
class AlertNow:
    story: Story
    mutes: dict[str, Mute]  # the one in force on its checkpoint or route, if there is one
    has_picture: bool


def ask_alert_now(web: Web, pictures: PictureFiles, alert_id: str) -> AlertNow:
    story = ask_service(web, AskStory(alert_id))
    alert = story.alert
    key = mute_key(alert)
    mutes = ask_service(web, AskMutes([key])) if key else {}
    return AlertNow(story, mutes, has_picture=bool(alert.picture) and pictures.exists(alert.picture))
