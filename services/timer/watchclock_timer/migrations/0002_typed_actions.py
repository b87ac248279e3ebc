"""Keep actions as facts with their authors' ids, remember every answer, and keep failed records aside"""

import re

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

# Format 0001 kept what a person did only as these words, some of them followed by a duration.
_KINDS = {
    "acknowledged": "acknowledged",
    "added a note": "noted",
    "asked for a reminder every": "asked_for_reminders",
    "stopped the reminders": "stopped_reminders",
    "muted it for": "muted",
    "ended the mute": "unmuted",
    "took a break for": "took_break",
    "ended the break": "ended_break",
    "excused a lapse": "excused",
}
_UNITS = {"s": 1000, "min": 60_000, "h": 3_600_000, "days": 86_400_000}


def upgrade() -> None:
    op.create_table(
        "answered",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("at", sa.Integer(), nullable=False),
        sa.Column("refusal", sa.Text(), nullable=True),
        sa.Column("status", sa.Integer(), nullable=True),
        sa.PrimaryKeyConstraint("id"),
    )
    op.execute("INSERT OR IGNORE INTO answered (id, at) SELECT command, at FROM actions ORDER BY number")
    op.create_table(
        "set_aside",
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("part", sa.Text(), nullable=False),
        sa.Column("at", sa.Integer(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("number"),
    )
    op.create_index("set_aside_by_part", "set_aside", ["part"])
    _rebuild_actions()
    _rebuild_mutes()
    _rebuild_excuses()


def _rebuild_actions() -> None:
    op.rename_table("actions", "old_actions")
    op.create_table(
        "actions",
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("by_person", sa.Boolean(), nullable=False),
        sa.Column("at", sa.Integer(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("author_id", sa.Text(), nullable=True),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("duration", sa.Integer(), nullable=True),
        sa.Column("about", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=True),
        sa.Column("alert", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("number"),
    )
    op.execute(
        "INSERT INTO actions (number, by_person, at, author, kind, about, text, alert)"
        " SELECT number, by_person, at, author, what, about, text, alert FROM old_actions"
    )
    op.drop_table("old_actions")
    op.create_index("actions_by_alert", "actions", ["alert"])
    op.execute("UPDATE actions SET author_id = 'target:' || author WHERE NOT by_person")
    connection = op.get_bind()
    for words in (
        connection.exec_driver_sql("SELECT DISTINCT kind FROM actions WHERE by_person").scalars().all()
    ):
        kind = next(kind for start, kind in _KINDS.items() if words.startswith(start))
        parts = [int(count) * _UNITS[unit] for count, unit in re.findall(r"(\d+) (\w+)", words)]
        connection.exec_driver_sql(
            "UPDATE actions SET kind = ?, duration = ? WHERE by_person AND kind = ?",
            (kind, sum(parts) if parts else None, words),
        )


def _rebuild_mutes() -> None:
    op.rename_table("mutes", "old_mutes")
    op.create_table(
        "mutes",
        sa.Column("checkpoint", sa.Text(), nullable=False),
        sa.Column("start", sa.Integer(), nullable=False),
        sa.Column("end", sa.Integer(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("is_break", sa.Boolean(), nullable=False),
        sa.Column("author_id", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("checkpoint", "start"),
    )
    op.execute("INSERT INTO mutes SELECT *, NULL FROM old_mutes")
    op.drop_table("old_mutes")
    op.create_index("mutes_by_checkpoint", "mutes", ["checkpoint", "end"])
    op.create_index("mutes_by_end", "mutes", ["end"])


def _rebuild_excuses() -> None:
    op.rename_table("excuses", "old_excuses")
    op.create_table(
        "excuses",
        sa.Column("checkpoint", sa.Text(), nullable=False),
        sa.Column("start", sa.Integer(), nullable=False),
        sa.Column("end", sa.Integer(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("at", sa.Integer(), nullable=False),
        sa.Column("author_id", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("checkpoint", "start", "end"),
    )
    op.execute("INSERT INTO excuses SELECT *, NULL FROM old_excuses")
    op.drop_table("old_excuses")
