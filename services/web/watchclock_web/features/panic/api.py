"""The endpoint for a guard's panic button."""

from dataclasses import dataclass, replace
from typing import Any

from pydantic import Field, ValidationError, ValidatorFunctionWrapHandler, field_validator

from watchclock_shared.errors import Refusal
from watchclock_shared.features.panic.records import Panic
from watchclock_shared.features.phones.records import Who
from watchclock_shared.time.durations import DAY
from watchclock_web.core.access.roles import even_when_put_down
from watchclock_web.core.api.endpoints import Api
from watchclock_web.core.context import context
from watchclock_web.features.phones.deeds import FOR_THE_PAGE, Deed, LocatedBody, deed_in, store
from watchclock_web.features.phones.passes import MadeWhenSignedOut

api = Api()

OLDEST_PANIC = 30 * DAY
_A_FINDER = Who("someone with a signed-out phone", "phone:")


class PanicBody(LocatedBody):
    """A press of the panic button.

    A call for help is not refused for its age or its position, which a phone may get wrong.
    """

    age_seconds: float = Field(0, allow_inf_nan=False, description="How long ago it was pressed.")
    unchecked: str | None = Field(None, max_length=200, description=FOR_THE_PAGE)
    is_only_position: bool = Field(False, description="It only says where an earlier press was made.")

    @field_validator("latitude", "longitude", "accuracy_metres", mode="wrap")
    @classmethod
    def _or_none(cls, value: Any, read: ValidatorFunctionWrapHandler) -> Any:
        try:
            return read(value)
        except ValidationError:
            return None


@dataclass(kw_only=True)
class PanicStored:
    """`by_id` is the subject of its alert."""

    ok: bool = True
    by_id: str


@api.endpoint("POST", "/panic", "guard")
@even_when_put_down
def panic(body: PanicBody) -> PanicStored:
    """Open a critical alert in the caller's name."""
    when = body.dated(OLDEST_PANIC)
    without_pass = body.model_copy(update={"made_by": None})
    # Whether or not its pass proves whose it is, someone needs help.
    try:
        deed = deed_in(body, when)
    except MadeWhenSignedOut:
        deed = deed_in(without_pass, when, _A_FINDER)
    except Refusal:
        deed = deed_in(without_pass, when)
    return store_panic(body, deed)


def store_panic(body: PanicBody, deed: Deed) -> PanicStored:
    if deed.by.id.startswith("phone:") and deed.by != _A_FINDER:
        # It does not wait for the PIN of whoever has just taken the phone to be checked.
        claimed = next(
            (each.name for each in context().accounts.people() if each.author_id == body.unchecked), None
        )
        name = f"{claimed} (PIN not checked)" if claimed else f"whoever has {deed.by.name}"
        deed = replace(deed, by=Who(name, deed.by.id))
    store(Panic(position=body.position(), is_only_position=body.is_only_position, **deed.as_record()))
    return PanicStored(by_id=deed.by.id)
