"""The words that people read for the fixed names in messages."""

from watchclock_shared.vocabulary import Cause, Reason, Role, Severity, Verdict

from .language import Labels, later
from .sentence import commas

CAUSE_WORDS: Labels[Cause] = Labels(
    {
        "off": later("Watchclock was off"),
        "asleep": later("the computer was asleep or its clock jumped"),
        "cannot_store": later("Watchclock could not write to its disk"),
        "records_lost": later("records were lost in a restore"),
        "silent": later("the device was silent"),
        "offline": later("the device was offline, or its broker was out of reach"),
        "video_loss": later("the camera lost its picture"),
        "web_down": later("Watchclock could not take scans from phones"),
        "unreadable": later("the device sent something unreadable"),
        "unsupervised": later("the device gave no sign of life"),
        "pending": later("waiting for the device's next sign of life"),
        "removed": later("it was out of the site file"),
        "cover": later("we could not see a checkpoint that covers it"),
        "clock": later("the computer's clock was wrong, so duty hours were not known"),
        "topic": later("nothing had ever come on the device's MQTT topic, which may be wrong"),
        "hub": later("nothing said whether the camera or button itself was working"),
        "tunnel": later("phones could not reach Watchclock over the internet"),
        "held": later("the input was held down, and may be stuck"),
        "presence": later("the camera saw someone come, and we may not have heard him leave"),
        "fault": later("Watchclock had a fault in handling what it heard"),
    }
)
REASON_WORDS: Labels[Reason] = Labels(
    {
        "visited": later("checked in"),
        "off_duty": later("duty ended"),
        "removed": later("removed from the site file"),
        "withdrawn": later("withdrawn by later evidence"),
        "heard": later("heard from again"),
        "corrected": later("put right"),
        "restored": later("the picture is back"),
        "superseded": later("a newer alert took its place"),
        "handled": later("handled"),
        "gone": later("no longer reported"),
        "signed_on": later("someone signed on"),
        "reached": later("a supervisor reached the guard"),
        "excused": later("excused by a supervisor"),
    }
)
VERDICT_WORDS: Labels[Verdict] = Labels(
    {"missed": later("Missed"), "unverified": later("Cannot tell"), "excused": later("Excused")}
)
SEVERITY_WORDS: Labels[Severity] = Labels(
    {"info": later("Info"), "warning": later("Warning"), "critical": later("Critical")}
)
ROLE_WORDS: Labels[Role] = Labels(
    {
        "subscriber": later("subscriber"),
        "client": later("client"),
        "viewer": later("viewer"),
        "guard": later("guard"),
        "supervisor": later("supervisor"),
        "admin": later("admin"),
    }
)


def say_causes(causes: tuple[Cause, ...]) -> str:
    return commas(*(CAUSE_WORDS[cause] for cause in causes))
