"""Guards' reasons for missed rounds and lapses"""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    # Notes that are already stored do not become reasons, since nobody wrote them for the client.
    op.create_table(
        "reasons",
        sa.Column("number", sa.Integer(), primary_key=True),
        sa.Column("about", sa.Text(), nullable=False),
        sa.Column("start", sa.Integer(), nullable=False),
        sa.Column("end", sa.Integer(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("author_id", sa.Text(), nullable=True),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("at", sa.Integer(), nullable=False),
        sa.Column("withheld_at", sa.Integer(), nullable=True),
        sa.Column("withheld_by", sa.Text(), nullable=True),
    )
    op.create_index("reasons_by_end", "reasons", ["end"])
