"""Keep what a change of the site file did to each checkpoint and route"""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("actions", sa.Column("lines_by_place", sa.Text(), nullable=True))
