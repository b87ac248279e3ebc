"""Keep the facts of a deed, and word them when they are read"""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.add_column("actions", sa.Column("particulars", sa.Text()))
    # Other deeds keep the words that they were stored with. Only an entry's number is needed, for its link.
    op.execute(
        "UPDATE actions SET particulars"
        " = json_object('type', 'entry', 'number', CAST(substr(about, 7) AS INT))"
        " WHERE kind IN ('released_entry', 'withheld_entry', 'closed_entry')"
    )
