"""Remember which entries and reasons each sent report carried"""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    # The PDF must stay the last column, and SQLite can add one only at the end.
    op.execute("ALTER TABLE sent_reports RENAME COLUMN pdf TO carried")
    op.add_column("sent_reports", sa.Column("pdf", sa.LargeBinary(), nullable=True))
    op.execute("UPDATE sent_reports SET pdf = carried, carried = NULL")
