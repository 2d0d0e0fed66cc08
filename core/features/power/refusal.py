"""The notification that a hold could not be taken or was lost, so that nobody walks away relying on it."""

from collections.abc import Callable

from ...engine.alerts import Alert, Condition, Episode, Notice
from ...engine.snapshot import Snapshot
from .state import AwakeState, SaverState


def refusal_notice(
    name: str, aim: str, state: Callable[[Snapshot], AwakeState | SaverState]
) -> tuple[Condition, Alert]:
    """It is said once after each click or successful hold, and not for every turn of an agent."""
    phrase = f"the system will not {aim}"

    def cause(snapshot: Snapshot) -> str:
        return f"Tidelamp asked, but {state(snapshot).system.problem}."

    return Condition(phrase, lambda s, _: bool(state(s).system.problem), cause), Alert(
        f"warn_{name}_refused",
        f"say that it cannot {aim}",
        {phrase: "Y"},
        lambda s, _: Notice(f"Cannot {aim}", cause(s)),
        episode=Episode("request", lambda s: round(state(s).system.relied_on_at * 1000)),
    )
