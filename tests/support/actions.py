from watchclock_timer.features.alerts.queries import action_view


def people_did(timer):
    """Newest first."""
    with timer.look() as snapshot:
        return [action_view(stored) for stored in snapshot.ledger.actions.latest_by_people(limit=100)]
