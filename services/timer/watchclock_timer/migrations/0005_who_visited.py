"""Say who made each visit, and how"""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    for name in ("how", "by", "by_id", "sent_by", "photo"):
        op.add_column("visits", sa.Column(name, sa.Text(), nullable=True))
    op.create_index("visits_by_person", "visits", ["by_id", "at"], sqlite_where=sa.text("by_id IS NOT NULL"))
    named = sa.text('"by" IS NOT NULL AND via IS NULL')
    op.create_index("visits_by_name", "visits", ["by", "by_id", "at"], sqlite_where=named)
    sent_late = sa.text("how IS NOT NULL AND received_at - at > 120000")
    op.create_index("visits_sent_late", "visits", ["at"], sqlite_where=sent_late)
