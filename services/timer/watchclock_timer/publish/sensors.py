"""The sensors that Home Assistant is offered for a checkpoint and for a route."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Sensor:
    """The templates are Home Assistant's, over the retained state of the checkpoint or route."""

    component: str
    key: str  # ends its unique id, so it must never change
    name_suffix: str
    device_class: str | None
    value: str
    unavailable_if: str | None = None
    needs_threshold: bool = False


CHECKPOINT_SENSORS = [
    Sensor(
        component="binary_sensor",
        key="problem",
        name_suffix="",
        device_class="problem",
        value="'ON' if value_json.alert else 'OFF'",
        unavailable_if="value_json.blind",
        # One that is only on routes has no alert of its own, so it would read "OK" through a missed round.
        needs_threshold=True,
    ),
    Sensor(
        component="sensor",
        key="timestamp",
        name_suffix=" last seen",
        device_class="timestamp",
        value="value_json.last_seen_at",
        unavailable_if="value_json.blind",
    ),
]
_LAST_VERDICT = "(value_json.last_round.verdict if value_json.last_round else none)"
ROUTE_SENSORS = [
    Sensor(
        component="binary_sensor",
        key="problem",
        name_suffix=" not done",
        device_class="problem",
        value="'ON' if value_json.alert else 'OFF'",
        # A round that we were blind to opens no alert, and that must not read as "OK".
        unavailable_if=(
            f"value_json.state == 'cannot_tell' or (not value_json.alert and {_LAST_VERDICT} == 'unverified')"
        ),
    ),
    Sensor(
        component="sensor", key="state", name_suffix=" state", device_class=None, value="value_json.state"
    ),
    Sensor(component="sensor", key="last", name_suffix=" last round", device_class=None, value=_LAST_VERDICT),
    Sensor(
        component="sensor",
        key="next",
        name_suffix=" next round",
        device_class="timestamp",
        value="value_json.next_opens_at",
    ),
]
