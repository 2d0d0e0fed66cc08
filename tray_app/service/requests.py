"""Answers what other processes ask over the control channel."""

import os
from collections.abc import Callable

from ...core.beliefs.notable import NotableEvent
from ...core.engine.alerts import Alert
from ...core.engine.authority import Decision
from ...core.engine.engine import Engine
from ...core.engine.feature import parts_of
from ...core.engine.menu import Action
from ...core.errors import InputError
from ...core.features.view import build_report
from ...core.formats.text import one_line
from ...core.system.session import session_identity
from ...core.version import VERSION
from .client import Message
from .server import Request
from .status_line import prompt_line


class Requests:
    def __init__(self, engine: Engine, click: Callable[[Action], None]) -> None:
        self.has_icon: bool | None = None  # `None` until the backend has said
        self.why_no_icon = ""
        self._engine = engine
        self._click = click
        self._offered = {
            each.name: each for each in parts_of(map(type, engine.features), Alert) if each.offer
        }
        self._waiting: list[Request] = []  # answered after the next tick
        self._ticks = 0

    @property
    def is_followed(self) -> bool:
        return bool(self._waiting)

    @property
    def is_awaited_by_prompt(self) -> bool:
        return any(request.message["do"] == "line" for request in self._waiting)

    def take(self, request: Request) -> bool:
        """Whether a tick must follow now."""
        match request.message:
            case {"do": "ping"}:
                request.reply(self._about())
                return False
            case {"do": "follow", "seen": seen}:
                self._waiting.append(request)
                return seen != self._ticks
            case {"do": "quit"}:
                request.reply({})
                self._click(Action("quit"))
                return False
            case {"do": "look" | "flush"}:
                self._engine.files_changed = True
            case {"do": "status" | "line" | "situation"}:
                self._engine.files_changed = True
                self._engine.sampler.read_quick_ones_soon()
            case {"do": "click", "action": [str(name), str(argument)]}:
                self._click(Action(name, argument))
            case {"do": "request", "action": str(name), "by": str(by)} if name in self._offered:
                occasion = self._offered[name].occasion or name
                self._engine.notice(NotableEvent(occasion, f"{by} asked for {name}.", (by,)))
            case _:
                raise InputError(
                    f"the running tray (version {VERSION}) does not know that request; restart it"
                )
        self._waiting.append(request)
        return True

    def answer(self, decisions: list[Decision]) -> None:
        self._ticks += 1
        while self._waiting:
            request = self._waiting[0]
            request.reply(self._reply_to(request.message, decisions))
            del self._waiting[0]

    def fail(self, reason: str) -> None:
        while self._waiting:
            self._waiting.pop().reply({"error": reason})

    def _about(self) -> Message:
        return {
            "version": VERSION,
            "pid": os.getpid(),
            "session": session_identity(),
            "has_icon": self.has_icon,
            "why_no_icon": self.why_no_icon,
            "sensor_errors": dict(self._engine.sampler.errors),
        }

    def _reply_to(self, message: Message, decisions: list[Decision]) -> Message:
        snapshot = self._engine.snapshot
        match message["do"]:
            case "status" | "follow":
                report = build_report(self._engine.features, snapshot, running=True)
                return report._asdict() | {"tick": self._ticks}
            case "line" if not self._engine.settings_problems:  # the command itself tells of those
                report = build_report(self._engine.features, snapshot, running=True, submenus=False)
                return {"lines": "\n".join([prompt_line(report), *map(one_line, snapshot.warnings)])}
            case "situation":
                return self._engine.proposer.situation.to_json()
            case "flush":
                self._engine.save()
            case "request":
                alert = self._offered[message["action"]]
                answer = next(each for each in decisions if each.subject is alert)
                decisions.remove(answer)  # another request for the same has an answer of its own
                return {"granted": answer.granted, "reason": answer.reason}
            case _:
                pass
        return {}
