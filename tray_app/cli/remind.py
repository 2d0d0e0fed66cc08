"""`tidelamp remind`: a reminder that fires once."""

import time

from ...core.errors import InputError
from ...core.formats.text import one_line
from ...core.formats.times import DAY, local_clock, span_in_words
from ...core.formats.typed_times import Direction, NotATimeError, parse_time
from .command import Command
from .parser import Parser
from .schedule import schedule_folder, tell_tray

_MOST_WORDS_IN_A_TIME = 8


def configure(parser: Parser) -> None:
    parser.add_argument("when", metavar="WHEN", help="a length of time, or a time to come (local)")
    parser.add_argument("text", nargs="+", metavar="TEXT", help="shown as a notification, and never run")
    parser.examples(
        'tidelamp remind "in 20 minutes" tea',
        "tidelamp remind 15:30 call the bank",
        'tidelamp remind "tomorrow 9:00" review the migration',
    )


def run(command: Command) -> None:
    now = time.time()
    when, text = _time_and_text([command.when, *command.text], now)
    name = schedule_folder(command).add_once(when, text, now)
    wait = f", in {span_in_words(when - now + 1)}" if when - now < 2 * DAY else ""
    print(f"Added {name}; it is due at {local_clock(when, now)}{wait}.")
    tell_tray(command, needs_it=True)


def _time_and_text(words: list[str], now: float) -> tuple[float, str]:
    """Finds where the time ends, so that without quotes no part of it is taken for the text.

    "friday 5pm tea" is clear. "5pm friday tea" is refused, since "5pm sun cream" has the same shape.
    """

    def read(count: int) -> float | str | None:
        """Returns the moment that so many words name, or why it is refused, or `None` for no time."""
        try:
            return parse_time(" ".join(words[:count]), now, Direction.FUTURE)
        except NotATimeError:
            return None
        except InputError as error:
            return str(error)

    counts = range(min(len(words) - 1, _MOST_WORDS_IN_A_TIME), 1, -1)
    count = next((count for count in counts if read(count) is not None), 1)
    if read(count) == read(1):
        count = 1
    elif isinstance(read(1), float) and any(map(str.isdigit, words[0])):
        longer, more = (one_line(" ".join(words[start:count]), 40) for start in (0, 1))
        raise InputError(
            f"'{more}' could be part of the time or of the text; "
            f'put quotes around "{longer}", or around the whole text'
        )
    return parse_time(" ".join(words[:count]), now, Direction.FUTURE), " ".join(words[count:])
