"""From what a format has read to the record that is stored."""

from watchclock_shared.features.devices.records import Heard
from watchclock_shared.messages.records import Event
from watchclock_shared.site.model import Settings

from .formats.model import Reading
from .picture_store import PictureStore


def save_pictures(reading: Reading, pictures: PictureStore, settings: Settings) -> None:
    """It waits for the disk. Many sightings may share one picture, which is saved once."""
    names: dict[bytes, str | None] = {}
    for sighting in reading.sightings:
        if picture := sighting.picture:
            if picture not in names:
                names[picture] = pictures.save(picture, settings)
            sighting.had_picture = True
            sighting.picture_name = names[picture]
            sighting.picture = None


def heard_from(device: str, reading: Reading) -> Heard:
    """Its pictures must have been saved."""
    events = [
        Event(
            source=sighting.source,
            kind=sighting.kind,
            active=sighting.active,
            time=sighting.time,
            id=sighting.id,
            picture=sighting.picture_name,
            paired=sighting.paired,
            by=sighting.by,
            badge=sighting.badge,
        )
        for sighting in reading.sightings
    ]
    time = max((event.time for event in events if event.time is not None), default=reading.time)
    return Heard(device, events, time=time, restored=reading.restored)
