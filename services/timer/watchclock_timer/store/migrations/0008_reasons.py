"""Guards' reasons for missed rounds and lapses"""

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    pass
