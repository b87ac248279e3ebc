"""Let a visit have a length, keep every excuse, and let History find things by time and checkpoint"""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("visits", sa.Column("until", sa.Integer(), nullable=True))
    op.create_index(
        "visits_that_last", "visits", ["checkpoint", "until"], sqlite_where=sa.text("until IS NOT NULL")
    )
    op.create_index("visits_by_time", "visits", ["at"], sqlite_where=sa.text("via IS NULL"))
    op.create_index("stretches_by_cause", "stretches", ["cause", "start"])
    op.create_index("alerts_by_opening", "alerts", ["opened_at"])
    op.create_index("actions_by_time", "actions", ["by_person", "at"])
    _give_actions_their_checkpoint()
    _keep_every_excuse()


def _give_actions_their_checkpoint() -> None:
    """They kept only its name, which two may have shared. The mute or excuse of that instant settles that."""
    op.add_column("actions", sa.Column("checkpoint", sa.Text(), nullable=True))
    op.execute("""
        CREATE TEMPORARY TABLE names AS
        SELECT DISTINCT json_extract(terms.value, '$.name') AS name, states.id AS checkpoint
        FROM states, json_each(states.data, '$.terms') AS terms WHERE states.kind = 'schedule'
    """)
    op.execute("CREATE INDEX names_by_name ON names (name)")
    op.execute("""
        UPDATE actions SET checkpoint = coalesce(
            (SELECT checkpoint FROM names JOIN mutes USING (checkpoint)
             WHERE name = actions.about AND actions.at IN (mutes.start, mutes."end")),
            (SELECT checkpoint FROM names JOIN excuses USING (checkpoint)
             WHERE name = actions.about AND excuses.at = actions.at),
            (SELECT checkpoint FROM names WHERE name = actions.about GROUP BY name HAVING count(*) = 1)
        )
        WHERE by_person AND kind IN ('muted', 'unmuted', 'took_break', 'ended_break', 'excused')
    """)
    op.execute("DROP TABLE names")


def _keep_every_excuse() -> None:
    """A lapse's times were the key, so it had room for only one."""
    op.rename_table("excuses", "old_excuses")
    op.create_table(
        "excuses",
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("checkpoint", sa.Text(), nullable=False),
        sa.Column("start", sa.Integer(), nullable=False),
        sa.Column("end", sa.Integer(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("author_id", sa.Text(), nullable=True),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("at", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("number"),
    )
    op.execute("""
        INSERT INTO excuses (checkpoint, start, "end", author, author_id, reason, at)
        SELECT checkpoint, start, "end", author, author_id, reason, at FROM old_excuses ORDER BY at
    """)
    op.drop_table("old_excuses")
    op.create_index("excuses_by_checkpoint", "excuses", ["checkpoint", "end"])
    op.execute("""
        UPDATE lapses SET data = json_set(data, '$.excuses', json_array(json(json_extract(data, '$.excuse'))))
        WHERE json_type(data, '$.excuse') = 'object'
    """)
