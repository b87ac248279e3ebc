"""Remember why a report was refused for good"""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    # The PDF must stay the last column, so the table is made anew.
    query = sa.text("SELECT sql FROM sqlite_master WHERE name = 'sent_reports'")
    before = op.get_bind().execute(query).scalar_one()
    op.rename_table("sent_reports", "old_reports")
    op.execute(before.replace("pdf BLOB", "refused TEXT, pdf BLOB"))
    columns = ", ".join(f'"{each["name"]}"' for each in sa.inspect(op.get_bind()).get_columns("old_reports"))
    op.execute(f"INSERT INTO sent_reports ({columns}) SELECT {columns} FROM old_reports")
    op.drop_table("old_reports")
