"""The notification that a hold could not be taken, so that nobody walks away relying on it."""

from collections.abc import Callable

from ...engine.alerts import Alert, Condition, Episode, Notice
from ...engine.snapshot import Snapshot
from .state import AwakeState, SaverState


def refusal_notice(
    name: str, aim: str, state: Callable[[Snapshot], AwakeState | SaverState]
) -> tuple[Condition, Alert]:
    """Once for each click. It is not repeated for every turn of an agent."""
    phrase = f"the system will not {aim}"

    def cause(snapshot: Snapshot) -> str:
        return f"Tidelamp asked, but {state(snapshot).problem}."

    return Condition(phrase, lambda s, _: bool(state(s).problem), cause), Alert(
        f"warn_{name}_refused",
        f"say that it cannot {aim}",
        {phrase: "Y"},
        lambda s, _: Notice(f"Cannot {aim}", cause(s)),
        episode=Episode("request", lambda s: round(state(s).asked_at * 1000)),
    )
