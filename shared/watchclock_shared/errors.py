"""The one exception that is meant for people."""


class Refusal(Exception):
    """Something that a user can mend. The text names the cause and the remedy, and is shown as it is."""

    def __init__(self, text: str, status: int = 400, field: str | None = None) -> None:
        super().__init__(text)
        self.status = status
        self.field = field  # the parameter of a request that is at fault, if one is
