"""Finding copies again in a journal that has since been edited, reordered or re-encoded."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence

from .copies import PulseCopy
from .entries import Pulse, parse_pulse
from .journal import UnparsedPulse
from .shared_marks import mark_of


def match_copies(
    copies: Sequence[PulseCopy], entries: Iterable[UnparsedPulse], logged_marks: Collection[bytes]
) -> dict[str, Pulse]:
    """What the journal has for each copy, by name. A line stands for one copy, the likest first."""
    wanted = {copy.name: copy.pulse for copy in copies}
    minutes = {pulse.time // 60 for pulse in wanted.values()}
    unclaimed: defaultdict[float, Counter[Pulse]] = defaultdict(Counter)
    for time, rest in entries:
        if time // 60 in minutes:
            unclaimed[time // 60][parse_pulse(time, rest)] += 1

    def is_edit(pulse: Pulse, found: Pulse) -> bool:
        if found.time not in (pulse.time, pulse.time // 60 * 60):  # the seconds may have been dropped
            return False
        # Someone else's pulse of the same second has its own reading, or its own mark.
        strengths = pulse.strength, found.strength
        same_reading = strengths[0] is None or strengths[1] is None or abs(strengths[0] - strengths[1]) < 1e-4
        return found.note == pulse.note or (same_reading and mark_of(found) not in logged_marks)

    tests: tuple[Callable[[Pulse, Pulse], bool], ...] = (
        Pulse.__eq__,
        lambda pulse, found: (pulse.time, pulse.note) == (found.time, found.note),
        is_edit,
    )
    matched: dict[str, Pulse] = {}
    for is_same in tests:
        for name, pulse in list(wanted.items()):
            lines = unclaimed[pulse.time // 60]
            if found := next((each for each in lines if lines[each] and is_same(pulse, each)), None):
                lines[found] -= 1
                matched[name] = found
                del wanted[name]
    return matched
