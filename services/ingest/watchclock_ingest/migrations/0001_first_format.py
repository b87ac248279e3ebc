"""First format"""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "records",
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("epoch", sa.Text(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("number"),
    )
    op.create_table(
        "spool",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("alive_at", sa.Integer(), nullable=False),
        sa.Column("confirmed_epoch", sa.Text(), nullable=False),
        sa.Column("confirmed_number", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
