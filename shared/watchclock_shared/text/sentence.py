"""A sentence that keeps its pattern apart from its values."""


class Sentence:
    """A whole sentence with named gaps, such as "No word for {quiet}", and what fills them.

    A reader that must treat one value in its own way replaces that value, and never takes the text apart.
    """

    def __init__(self, pattern: str, /, **values: object) -> None:
        self.pattern = pattern
        self.values = values

    def __str__(self) -> str:
        return self.pattern.format_map(self.values)


def as_sentence(clause: str) -> str:
    return f"{clause[:1].upper()}{clause[1:]}."
