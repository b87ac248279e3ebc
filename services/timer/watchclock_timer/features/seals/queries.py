"""The list of seals."""

from watchclock_shared.features.seals.messages import AskSeals, Seal
from watchclock_shared.messages.question import Page
from watchclock_timer.engine.queries import Snapshot, number_below, page_of

from .store import SealStore


def page_of_seals(snapshot: Snapshot, ask: AskSeals) -> Page[Seal]:
    found = snapshot.ledger[SealStore].listed(ask, past=number_below(ask))
    return page_of(found, ask, item=lambda seal: seal, cursor=lambda seal: seal.number)
