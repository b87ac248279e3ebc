"""Keep when a note was left for the next guard"""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.add_column("shifts", sa.Column("noted_at", sa.Integer()))
    op.execute('UPDATE shifts SET noted_at = "end" WHERE note IS NOT NULL')
