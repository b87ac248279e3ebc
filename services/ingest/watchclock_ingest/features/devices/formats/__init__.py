"""Turns a device's request into sightings. A brand is one file here, and one line below."""

from watchclock_ingest.reading.model import Format
from watchclock_shared import vocabulary

from . import aibox, dahua, hikvision, mapped, native, reolink, unifi, uniview, vigi

FORMATS: dict[vocabulary.Format, Format] = {
    "native": Format(native.read),
    "hikvision": Format(hikvision.read),
    "dahua": Format(dahua.read, dahua.REPLY, dahua.FIXED_PATHS, dahua.REPLIES_BY_PATH),
    "uniview": Format(uniview.read, uniview.REPLY, uniview.FIXED_PATHS),
    "aibox": Format(aibox.read, aibox.REPLY),
    "vigi": Format(vigi.read),
    "reolink": Format(reolink.read),
    "unifi": Format(unifi.read),
    "mapped": Format(mapped.read),
}
