"""The ledger's tables. Times are milliseconds, and an `end` is FOREVER while the thing lasts."""

from pathlib import Path

from sqlalchemy import Boolean, Column, Index, Integer, LargeBinary, MetaData, Table, Text, text

from watchclock_shared.features.checkpoints.words import SENT_LATE_AFTER
from watchclock_shared.storage.database import Schema

metadata = MetaData()
SCHEMA = Schema("ledger.db", metadata, Path(__file__).with_name("migrations"))

# What the timer holds in memory, as JSON: `ledger.py` lists the kinds and their shapes.
states = Table(
    "states",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("id", Text, primary_key=True),
    Column("data", Text, nullable=False),
    sqlite_with_rowid=False,
)

events = Table(
    "events",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("device", Text, nullable=False),
    Column("id", Text),
    Column("source", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("active", Boolean, nullable=False),
    Column("time", Integer),
    Column("received_at", Integer, nullable=False),
    Column("picture", Text),
    Column("fingerprint", LargeBinary),
    Index("events_by_device", "device"),
)
Index("events_by_fingerprint", events.c.fingerprint, sqlite_where=events.c.fingerprint.is_not(None))

visits = Table(
    "visits",
    metadata,
    Column("checkpoint", Text, primary_key=True),
    Column("at", Integer, primary_key=True),
    Column("event", Integer, primary_key=True),
    Column("device_time", Integer),
    Column("received_at", Integer, nullable=False),
    Column("via", Text),
    Column("until", Integer),  # for a visit that can have a length; it is in the future while one is held
    Column("how", Text),  # null for a device's
    Column("by", Text),
    Column("by_id", Text),
    Column("sent_by", Text),
    Column("photo", Text),
    sqlite_with_rowid=False,
)
Index("visits_by_time", visits.c.at, sqlite_where=visits.c.via.is_(None))
Index("visits_by_person", visits.c.by_id, visits.c.at, sqlite_where=visits.c.by_id.is_not(None))
# These two conditions are text, since SQLite uses a partial index only for a query that spells them alike.
NAMED = '"by" IS NOT NULL AND via IS NULL'
SENT_LATE = f"how IS NOT NULL AND received_at - at > {SENT_LATE_AFTER}"
Index("visits_by_name", visits.c.by, visits.c.by_id, visits.c.at, sqlite_where=text(NAMED))
Index("visits_sent_late", visits.c.at, sqlite_where=text(SENT_LATE))
Index("visits_that_last", visits.c.checkpoint, visits.c.until, sqlite_where=visits.c.until.is_not(None))

stretches = Table(
    "stretches",
    metadata,
    Column("device", Text, nullable=False),  # its owner, which may also be the site or one checkpoint
    Column("source", Text),
    Column("start", Integer, nullable=False),
    Column("end", Integer, nullable=False),
    Column("cause", Text, nullable=False),
    Index("stretches_by_device", "device", "end"),
    Index("stretches_by_end", "end"),
    Index("stretches_by_cause", "cause", "start"),
)

mutes = Table(
    "mutes",
    metadata,
    Column("checkpoint", Text, primary_key=True),
    Column("start", Integer, primary_key=True),
    Column("end", Integer, nullable=False),
    Column("author", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("is_break", Boolean, nullable=False),
    Column("author_id", Text),
    Index("mutes_by_checkpoint", "checkpoint", "end"),
    Index("mutes_by_end", "end"),
)

# Each excuse and each taking back, in order, with the time that its lapse then covered.
excuses = Table(
    "excuses",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("checkpoint", Text, nullable=False),
    Column("start", Integer, nullable=False),
    Column("end", Integer, nullable=False),
    Column("author", Text, nullable=False),
    Column("author_id", Text),
    Column("reason", Text),  # null for a taking back
    Column("at", Integer, nullable=False),
    Index("excuses_by_checkpoint", "checkpoint", "end"),
)

lapses = Table(
    "lapses",
    metadata,
    Column("checkpoint", Text, primary_key=True),
    Column("start", Integer, primary_key=True),
    Column("end", Integer, nullable=False),
    Column("due_at", Integer, nullable=False),
    Column("settled", Boolean, nullable=False),  # if not, its verdict is worked out afresh when read
    Column("data", Text, nullable=False),
    Index("lapses_by_due", "due_at", "checkpoint"),
    Index("lapses_by_end", "end"),
)

# Rounds that have closed, each with the visit that it counts at each point.
rounds = Table(
    "rounds",
    metadata,
    Column("route", Text, primary_key=True),
    Column("due", Integer, primary_key=True),
    Column("opens", Integer, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("closes", Integer, nullable=False),
    Column("count", Text, nullable=False),
    Index("rounds_by_opening", "opens", "route", "number"),
)

alerts = Table(
    "alerts",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("rule", Text, nullable=False),
    Column("subject", Text, nullable=False),
    Column("title", Text, nullable=False),
    Column("severity", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("reason", Text),
    Column("seen", Boolean, nullable=False),
    Column("opened_at", Integer, nullable=False),
    Column("end", Integer, nullable=False),
    Column("data", Text, nullable=False),
    Index("alerts_by_subject", "subject", "end"),
    Index("alerts_by_end", "end"),
    Index("alerts_by_opening", "opened_at"),
)

feed = Table(
    "feed",
    metadata,
    Column("sequence", Integer, primary_key=True),
    Column("id", Text, nullable=False),
    Column("change", Text, nullable=False),
    Column("at", Integer, nullable=False),
    Column("alert", Text, nullable=False),
)

actions = Table(
    "actions",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("by_person", Boolean, nullable=False),
    Column("at", Integer, nullable=False),
    Column("author", Text, nullable=False),
    Column("author_id", Text),
    Column("kind", Text, nullable=False),
    Column("duration", Integer),
    Column("about", Text, nullable=False),
    Column("text", Text),
    Column("alert", Text),
    Column("checkpoint", Text),  # for what was done to a checkpoint itself, and not to an alert
    Column("lines_by_place", Text),  # JSON: what a change of the site file did to each checkpoint and route
    Index("actions_by_alert", "alert"),
    Index("actions_by_time", "by_person", "at"),
)

# Every command and receipt that has been answered, so that one delivered again gets the same answer.
answered = Table(
    "answered",
    metadata,
    Column("id", Text, primary_key=True),
    Column("at", Integer, nullable=False),
    Column("refusal", Text),
    Column("status", Integer),
)

# Records that could not be applied.
set_aside = Table(
    "set_aside",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("part", Text, nullable=False),
    Column("at", Integer, nullable=False),
    Column("body", Text, nullable=False),
    Index("set_aside_by_part", "part"),
)

# The occurrence book.
entries = Table(
    "entries",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("key", Text, nullable=False),
    Column("original", Integer, nullable=False),  # its own number, or the first in its chain of corrections
    Column("category", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("searched", Text, nullable=False),  # its words folded, which SQLite can do only to ASCII
    Column("author", Text, nullable=False),
    Column("author_id", Text),
    Column("sent_by", Text),
    Column("happened_at", Integer, nullable=False),
    Column("written_at", Integer, nullable=False),
    Column("received_at", Integer, nullable=False),
    Column("checkpoint", Text),
    Column("alert", Text),
    Column("round", Text),
    Column("about", Text),
    Column("photos", Integer, nullable=False),
    Column("corrects", Integer),
    Column("released_by", Text),
    Column("released_at", Integer),
    Column("open", Boolean, nullable=False),
    Column("closed_by", Text),
    Column("closed_at", Integer),
    Column("closing_note", Text),
    Index("entries_by_key", "key"),
    Index("entries_by_time", "happened_at"),
    Index("entries_by_original", "original"),
    Index("entries_by_corrected", "corrects"),
    Index("entries_by_openness", "open"),
)

entry_photos = Table(
    "entry_photos",
    metadata,
    Column("entry", Integer, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("jpeg", LargeBinary, nullable=False),
)

shifts = Table(
    "shifts",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("by", Text, nullable=False),
    Column("by_id", Text, nullable=False),
    Column("start", Integer, nullable=False),
    Column("end", Integer, nullable=False),
    Column("ended", Text),
    Column("ended_by", Text),
    Column("note", Text),
    Column("handover", Text),
    Index("shifts_by_end", "end"),
    Index("shifts_by_person", "by_id"),
)

# Guards' reasons for lapses and rounds.
reasons = Table(
    "reasons",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("about", Text, nullable=False),  # a checkpoint's id, or a round's
    Column("start", Integer, nullable=False),
    Column("end", Integer, nullable=False),
    Column("author", Text, nullable=False),
    Column("author_id", Text),
    Column("reason", Text, nullable=False),
    Column("at", Integer, nullable=False),
    Column("withheld_at", Integer),
    Column("withheld_by", Text),
    Index("reasons_by_end", "end"),
)

sent_reports = Table(
    "sent_reports",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("report", Text, nullable=False),
    # The period is printed on the PDF, so a correction of the clock leaves it alone.
    Column("start", Integer, nullable=False),
    Column("end", Integer, nullable=False),
    Column("made_at", Integer, nullable=False),
    Column("last_withholding", Integer, nullable=False),
    Column("sent_at", Integer),  # null for a draft
    Column("name", Text),
    Column("to", Text),
    Column("unconfirmed", Boolean, nullable=False),
    Column("misdated", Boolean, nullable=False),
    Column("title", Text),
    Column("summary", Text),
    Column("file_name", Text),
    Column("carried", LargeBinary),  # JSON; null if it went after the backup that the ledger came from
    Column("refused", Text),
    Column("pdf", LargeBinary),  # last, so that SQLite reads the other columns without going through it
)
