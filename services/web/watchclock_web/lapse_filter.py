"""Narrows a report's lapses, in the same way on its page and in the API."""

from pydantic import BaseModel, Field

from watchclock_shared.messages.evidence import Lapse
from watchclock_shared.vocabulary import Verdict


class LapseFilter(BaseModel):
    checkpoint: str | None = Field(None, description="List only its lapses. The figures do not change.")
    verdict: Verdict | None = Field(None, description="List only such lapses. The figures do not change.")

    @property
    def chosen(self) -> dict[str, str]:
        """As parameters of a URL."""
        given = {"checkpoint": self.checkpoint, "verdict": self.verdict}
        return {name: value for name, value in given.items() if value}

    def applied_to(self, lapses: list[Lapse]) -> list[Lapse]:
        return [
            lapse
            for lapse in lapses
            if self.checkpoint in (None, lapse.checkpoint) and self.verdict in (None, lapse.verdict)
        ]
