"""Add the seals, and have sent reports follow amendments in the place of what each carried"""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    op.create_table(
        "seals",
        sa.Column("number", sa.Integer(), primary_key=True),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("start", sa.Integer(), nullable=False),
        sa.Column("end", sa.Integer(), nullable=False),
        sa.Column("covers_from", sa.Integer(), nullable=False),
        sa.Column("sealed_at", sa.Integer(), nullable=False),
        sa.Column("lost_from", sa.Integer()),
        sa.Column("lost_to", sa.Integer()),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("record", sa.LargeBinary()),
    )
    op.create_table(
        "amendments",
        sa.Column("number", sa.Integer(), primary_key=True),
        sa.Column("at", sa.Integer(), nullable=False),
        sa.Column("after_seal", sa.Integer(), nullable=False),
        sa.Column("amends", sa.Text(), nullable=False),
        sa.Column("before", sa.Text()),
        sa.Column("after", sa.Text()),
        sa.Column("cause", sa.Text(), nullable=False),
        sa.Column("author", sa.Text()),
        sqlite_autoincrement=True,
    )
    op.create_index("amendments_by_time", "amendments", ["at"])
    op.create_table(
        "verdicts",
        sa.Column("at", sa.Integer(), primary_key=True),
        sa.Column("about", sa.Text(), primary_key=True),
        sa.Column("start", sa.Integer(), nullable=False),
        sa.Column("end", sa.Integer(), nullable=False),
        sa.Column("verdict", sa.Text(), nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "journal",
        sa.Column("number", sa.Integer(), primary_key=True),
        sa.Column("sign", sa.Integer(), nullable=False),
        sa.Column("line", sa.Text(), nullable=False),
    )

    # The PDF must stay the last column, so the table is made anew. A draft is made again, with its seal.
    query = sa.text("SELECT sql FROM sqlite_master WHERE name = 'sent_reports'")
    before = op.get_bind().execute(query).scalar_one()
    added = "last_amendment INTEGER, last_seal INTEGER, asked_by TEXT, is_test BOOLEAN DEFAULT 0 NOT NULL"
    op.rename_table("sent_reports", "old_reports")
    op.execute(before.replace("carried BLOB", added))
    old = (each["name"] for each in sa.inspect(op.get_bind()).get_columns("old_reports"))
    kept = ", ".join(f'"{name}"' for name in old if name != "carried")
    op.execute(f"INSERT INTO sent_reports ({kept}) SELECT {kept} FROM old_reports WHERE sent_at IS NOT NULL")
    op.drop_table("old_reports")

    # What was released after a recipient's last report is still owed to him.
    last_mailed = "SELECT min(at) FROM (SELECT max(made_at) AS at FROM sent_reports GROUP BY report)"
    for table, dated_by in (("entries", "happened_at"), ("reasons", "start")):
        row = f"'number', number, '{dated_by}', {dated_by}"
        op.execute(f"""
            INSERT INTO amendments (at, after_seal, amends, "before", "after", cause, author)
            SELECT released_at, 0, '{table}', json_object({row}),
                json_object({row}, 'released_at', released_at), 'released', released_by
            FROM {table} WHERE released_at > ({last_mailed})
        """)
