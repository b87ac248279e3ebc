"""Add where the phone was to each scan"""

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"


def upgrade() -> None:
    op.add_column("visits", sa.Column("position", sa.Text()))
    op.add_column("visits", sa.Column("far_metres", sa.Integer()))
