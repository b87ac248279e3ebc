"""Add the language that each person has chosen"""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("users", sa.Column("language", sa.Text(), nullable=True))
