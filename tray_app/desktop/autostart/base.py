"""What starting at login means on every system."""

from abc import ABC, abstractmethod

from ....core.system.launcher import can_start, other_copy_in, windowless_command


class LoginItem(ABC):
    """Nothing is cached, so it is true even when the user changed it in the system's own settings.

    Changes raise `TidelampError` or `OSError`; questions never raise.
    """

    def is_on(self) -> bool:
        return self.stored_command() is not None and not self._switched_off()

    def turn_on(self) -> None:
        self._store(windowless_command())

    def problem(self) -> str | None:
        """Why it would not start, although it is on."""
        command = self.stored_command()
        if command is None or self._switched_off() or (command and can_start(command[0])):
            return None
        cause = f"runs {command[0]}, which can no longer start" if command else "names no command"
        return f"the login item {cause}; run `tidelamp autostart on`"

    def other_copy(self) -> str | None:
        """The program that it starts, if that belongs to another installation. `turn_on` moves it here."""
        command = self.stored_command()
        return other_copy_in(command) if command and not self._switched_off() else None

    def other_copy_note(self) -> str | None:
        if other := self.other_copy():
            return f"it starts another copy of Tidelamp, {other}; `tidelamp autostart on` moves it here"
        return None

    def repair(self) -> bool:
        """Point a broken item at this installation. One that works, or that is off, is left alone."""
        broken = self.problem() is not None
        if broken:
            self.turn_on()
        return broken

    def advice(self) -> str | None:
        """What the user must do by hand on this desktop."""
        return None

    @abstractmethod
    def turn_off(self) -> None: ...

    @abstractmethod
    def location(self) -> str:
        """Where it is stored, for people."""

    @abstractmethod
    def stored_command(self) -> list[str] | None:
        """`None` when there is no item, and empty when it is damaged."""

    @abstractmethod
    def _store(self, command: list[str]) -> None:
        """Write the item, and undo the system's own switch."""

    @abstractmethod
    def _switched_off(self) -> bool:
        """Whether the user turned it off in the system's own settings."""
