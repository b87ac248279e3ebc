"""The exceptions that are meant for people."""

from .text.language import Later, say


class Refusal(Exception):
    """Something that a user can mend. The text names the cause and the remedy.

    One that a guard or a client may meet is marked with `later`, and is then shown in the reader's language.
    """

    def __init__(self, text: str, status: int = 400, field: str | None = None) -> None:
        super().__init__(text)
        self.text = text
        self.status = status
        self.field = field  # the parameter of a request that is at fault, if one is

    def __str__(self) -> str:
        return say(self.text) if isinstance(self.text, Later) else self.text


class BadValue(ValueError):
    """A value that cannot be used. `complaint` follows a name for it, as in "is not a date".

    It is kept apart from the `value`, which may be a secret, so that each reader is told only what he may be.
    """

    def __init__(self, complaint: str, value: object = None) -> None:
        super().__init__(complaint if value is None else f'"{value}" {complaint}')
        self.complaint = complaint
        self.value = None if value is None else str(value)
