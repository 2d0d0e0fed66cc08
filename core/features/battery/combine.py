"""Several packs and an adapter, whose claims may disagree, made into one reading."""

from collections.abc import Iterable, Sequence

from .reading import LIMIT_SLACK, BatteryReading, Pack, Peripheral, State

_FULL_PERCENT = 99.5  # shown as 100%
_IDLE_WATTS = 0.5
_TYPICAL_VOLTS = 11.4  # three cells; only weighs a pack that gives no voltage
_MOVING = (State.CHARGING, State.DISCHARGING)


def combine(
    packs: Sequence[Pack], plugged: bool | None, source: str, peripherals: Sequence[Peripheral] = ()
) -> BatteryReading:
    """`plugged` is the adapter's own word, or `None` where there is no adapter to ask."""
    if not packs:
        return BatteryReading(plugged=plugged, peripherals=tuple(peripherals), source=source)
    packs = tuple(pack._replace(state=_corrected_state(pack, plugged)) for pack in packs)
    sizes = _sizes(packs)
    state = _joint_state(packs, plugged)
    if state is State.CHARGING or (plugged is None and state is not State.UNKNOWN):
        plugged = state is not State.DISCHARGING  # not every charger is listed
    limit = _weighted_mean(sizes, (pack.charge_limit_percent or 100 for pack in packs))
    design_per_full = _weighted_mean(sizes, (p.health_percent and 100 / p.health_percent for p in packs))
    reading = BatteryReading(
        present=True,
        percent=_weighted_mean(sizes, (pack.percent for pack in packs)),
        state=state,
        plugged=plugged,
        watts=_net_watts(packs, state),
        health_percent=design_per_full and round(100 / design_per_full, 2),
        cycle_count=max((pack.cycle_count for pack in packs if pack.cycle_count), default=None),
        full_wh=sum(sizes) if all(pack.full_wh for pack in packs) else None,
        charge_limit_percent=limit if any(pack.charge_limit_percent for pack in packs) else None,
        temperature_celsius=max(
            (pack.temperature_celsius for pack in packs if pack.temperature_celsius is not None), default=None
        ),
        packs=packs,
        peripherals=tuple(peripherals),
        source=source,
    )
    is_let_down = state is State.DISCHARGING and reading.is_kept_at_limit
    return reading._replace(draining_on_purpose=True) if is_let_down else reading


def _corrected_state(pack: Pack, plugged: bool | None) -> State:
    """The pack's claim, put right where its other figures contradict it."""
    charge, limit = pack.percent or 0, pack.charge_limit_percent
    is_full = charge >= _FULL_PERCENT
    at_limit = limit is not None and charge >= limit - LIMIT_SLACK
    match pack.state:
        case State.HOLDING:
            resting = True
        case State.FULL:
            resting = at_limit
        case State.CHARGING:
            resting = at_limit and pack.watts == 0
        case State.DISCHARGING:
            resting = bool(plugged) and (is_full or at_limit) and pack.watts == 0
        case State.UNKNOWN:
            idle = at_limit if pack.watts is None else pack.watts < _IDLE_WATTS
            resting = bool(plugged) and (is_full or (idle and charge > 0))
    if not resting:
        return pack.state
    return State.FULL if is_full else State.HOLDING


def _joint_state(packs: Sequence[Pack], plugged: bool | None) -> State:
    states = {pack.state for pack in packs}
    if states.issuperset(_MOVING):  # one pack feeds the other, or one is slow to notice the plug
        gain = _watts_in(packs, State.CHARGING) - _watts_in(packs, State.DISCHARGING)
        charging = plugged is not False and (gain > 0 if gain else plugged)
        return State.CHARGING if charging else State.DISCHARGING
    if State.CHARGING in states:
        return State.CHARGING
    if State.DISCHARGING in states or plugged is False:
        return State.DISCHARGING
    if State.HOLDING in states:
        return State.HOLDING
    undecided = any(pack.state is State.UNKNOWN and pack.percent is not None for pack in packs)
    return State.FULL if State.FULL in states and not undecided else State.UNKNOWN


def _watts_in(packs: Sequence[Pack], state: State) -> float:
    return sum(pack.watts or 0 for pack in packs if pack.state is state)


def _net_watts(packs: Sequence[Pack], state: State) -> float | None:
    known = [pack for pack in packs if pack.watts is not None]
    net = sum(
        (pack.watts or 0) * (-1 if pack.state in _MOVING and pack.state is not state else 1) for pack in known
    )
    if not known or (state in _MOVING and not net):  # charge cannot move at 0 W: the gauge has no figure
        return None
    return round(abs(net), 3)


def _sizes(packs: Sequence[Pack]) -> list[float]:
    """Each pack's weight in watt-hours. One of unknown size counts as the average of the others."""
    sizes = [pack.full_wh or (pack.full_ah or 0) * _TYPICAL_VOLTS for pack in packs]
    known = [size for size in sizes if size] or [1.0]
    return [size or sum(known) / len(known) for size in sizes]


def _weighted_mean(weights: Sequence[float], values: Iterable[float | None]) -> float | None:
    known = [(weight, value) for weight, value in zip(weights, values, strict=True) if value is not None]
    if not known:
        return None
    return round(sum(weight * value for weight, value in known) / sum(weight for weight, _ in known), 6)
