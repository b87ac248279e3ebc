"""Have reasons wait for release, let entries be kept back, and note which round an action was about"""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    op.add_column("reasons", sa.Column("released_at", sa.Integer()))
    op.add_column("reasons", sa.Column("released_by", sa.Text()))
    op.execute("UPDATE reasons SET released_at = at WHERE withheld_at IS NULL")  # the client could read them

    op.add_column("entries", sa.Column("withheld_by", sa.Text()))
    op.add_column("entries", sa.Column("withheld_at", sa.Integer()))

    op.add_column("actions", sa.Column("round", sa.Text()))
    # A round's id starts with its route's, and an action on a route is filed under "route:<id>".
    of_its_route = "LIKE substr(actions.checkpoint, 7) || '.%'"
    op.execute(f"""
        UPDATE actions SET round = (
            SELECT checkpoint FROM excuses WHERE excuses.at = actions.at AND excuses.checkpoint {of_its_route}
        ) WHERE kind IN ('excused_round', 'took_back_round_excuse')
    """)
    op.execute(f"""
        UPDATE actions SET round = (
            SELECT about FROM reasons WHERE reasons.at = actions.at AND reasons.about {of_its_route}
        ) WHERE kind = 'gave_reason' AND checkpoint LIKE 'route:%'
    """)
