"""Let a visit have a length"""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("visits", sa.Column("until", sa.Integer(), nullable=True))
    op.create_index(
        "visits_that_last", "visits", ["checkpoint", "until"], sqlite_where=sa.text("until IS NOT NULL")
    )
