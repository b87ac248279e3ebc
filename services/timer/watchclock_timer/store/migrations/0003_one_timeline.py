"""Let a visit have a length, and let History find everything by its time and its checkpoint"""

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
