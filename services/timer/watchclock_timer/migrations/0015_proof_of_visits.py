"""Keep each scan's proof and whether its time is sure, and index every visit that arrived late"""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.add_column("visits", sa.Column("proof", sa.Text()))
    op.add_column("visits", sa.Column("time_uncertain", sa.Boolean()))
    op.add_column(
        "entries", sa.Column("time_uncertain", sa.Boolean(), nullable=False, server_default=sa.text("0"))
    )
    op.drop_index("visits_sent_late", "visits")
    sent_late = sa.text("(received_at - at > 120000 OR time_uncertain IS 1)")
    op.create_index("visits_sent_late", "visits", ["at"], sqlite_where=sent_late)
