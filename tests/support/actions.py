from watchclock_timer.features.alerts.queries import action_view


def people_did(timer):
    """Newest first."""
    with timer.look() as snapshot:
        return [action_view(snapshot, each) for each in snapshot.ledger.actions.latest_by_people(limit=100)]


def post(it, path, role="guard", **body):
    reply = it.api(path, "POST", role=role, json=body)
    assert reply.status_code == 200, reply.text
