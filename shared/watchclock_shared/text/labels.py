"""The words that people read for the fixed names in messages."""

from watchclock_shared.vocabulary import Cause, Reason, Verdict

CAUSE_WORDS: dict[Cause, str] = {
    "off": "Watchclock was off",
    "asleep": "the computer was asleep or its clock jumped",
    "cannot_store": "Watchclock could not write to its disk",
    "records_lost": "records were lost in a restore",
    "silent": "the device was silent",
    "offline": "the device was offline, or its broker was out of reach",
    "video_loss": "the camera lost its picture",
    "web_down": "Watchclock could not take scans from phones",
    "unreadable": "the device sent something unreadable",
    "unsupervised": "the device gave no sign of life",
    "pending": "waiting for the device's next sign of life",
    "removed": "it was out of the site file",
    "cover": "we could not see a checkpoint that covers it",
    "clock": "the computer's clock was wrong, so duty hours were not known",
    "topic": "nothing had ever come on the device's MQTT topic, which may be wrong",
    "hub": "nothing said whether the camera or button itself was working",
    "tunnel": "phones could not reach Watchclock over the internet",
    "held": "the input was held down, and may be stuck",
    "presence": "the camera saw someone come, and we may not have heard him leave",
    "fault": "Watchclock had a fault in handling what it heard",
}
REASON_WORDS: dict[Reason, str] = {
    "visited": "checked in",
    "off_duty": "duty ended",
    "removed": "removed from the site file",
    "withdrawn": "withdrawn by later evidence",
    "heard": "heard from again",
    "corrected": "put right",
    "restored": "the picture is back",
    "superseded": "a newer alert took its place",
    "handled": "handled",
    "gone": "no longer reported",
    "signed_on": "someone signed on",
    "reached": "a supervisor reached the guard",
    "excused": "excused by a supervisor",
}
VERDICT_WORDS: dict[Verdict, str] = {"missed": "Missed", "unverified": "Cannot tell", "excused": "Excused"}


def say_causes(causes: tuple[Cause, ...]) -> str:
    return ", ".join(CAUSE_WORDS[cause] for cause in causes)
