"""Who was signed on"""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "shifts",
        sa.Column("number", sa.Integer(), primary_key=True),
        sa.Column("by", sa.Text(), nullable=False),
        sa.Column("by_id", sa.Text(), nullable=False),
        sa.Column("start", sa.Integer(), nullable=False),
        sa.Column("end", sa.Integer(), nullable=False),
        sa.Column("ended", sa.Text(), nullable=True),
        sa.Column("ended_by", sa.Text(), nullable=True),
        sa.Column("note", sa.Text(), nullable=True),
        sa.Column("handover", sa.Text(), nullable=True),
    )
    op.create_index("shifts_by_end", "shifts", ["end"])
    op.create_index("shifts_by_person", "shifts", ["by_id"])
