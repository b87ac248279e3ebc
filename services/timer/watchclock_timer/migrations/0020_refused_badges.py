"""Index refused badges, so that a checkpoint's History need not read all of its device's events"""

import sqlalchemy as sa
from alembic import op

revision = "0020"
down_revision = "0019"


def upgrade() -> None:
    refused = sa.text("kind = 'access_denied'")
    op.create_index("events_refused", "events", ["device", "received_at"], sqlite_where=refused)
