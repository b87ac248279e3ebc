"""The occurrence book"""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "entries",
        sa.Column("number", sa.Integer(), primary_key=True),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("original", sa.Integer(), nullable=False),
        sa.Column("category", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("searched", sa.Text(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("author_id", sa.Text()),
        sa.Column("sent_by", sa.Text()),
        sa.Column("happened_at", sa.Integer(), nullable=False),
        sa.Column("written_at", sa.Integer(), nullable=False),
        sa.Column("received_at", sa.Integer(), nullable=False),
        sa.Column("checkpoint", sa.Text()),
        sa.Column("alert", sa.Text()),
        sa.Column("round", sa.Text()),
        sa.Column("about", sa.Text()),
        sa.Column("photos", sa.Integer(), nullable=False),
        sa.Column("corrects", sa.Integer()),
        sa.Column("released_by", sa.Text()),
        sa.Column("released_at", sa.Integer()),
        sa.Column("open", sa.Boolean(), nullable=False),
        sa.Column("closed_by", sa.Text()),
        sa.Column("closed_at", sa.Integer()),
        sa.Column("closing_note", sa.Text()),
    )
    op.create_index("entries_by_key", "entries", ["key"])
    op.create_index("entries_by_time", "entries", ["happened_at"])
    op.create_index("entries_by_original", "entries", ["original"])
    op.create_index("entries_by_corrected", "entries", ["corrects"])
    op.create_index("entries_by_openness", "entries", ["open"])
    op.create_table(
        "entry_photos",
        sa.Column("entry", sa.Integer(), primary_key=True),
        sa.Column("position", sa.Integer(), primary_key=True),
        sa.Column("jpeg", sa.LargeBinary(), nullable=False),
    )
