"""Answers what other processes ask over the control channel."""

import os

from ...core.beliefs.notable import NotableEvent
from ...core.body.snapshot import Snapshot
from ...core.engine.menu import Action
from ...core.errors import InputError
from ...core.features.battery import sensor as battery
from ...core.situation.authority import Decision
from ...core.situation.plans import REQUESTABLE
from ...core.version import VERSION
from ..desktop.session import session_identity
from ..menu.surroundings import Surroundings
from ..report import build_report
from ..resident import Resident
from .client import Message
from .server import Call


class Calls:
    def __init__(self, resident: Resident) -> None:
        self._resident = resident
        self._waiting: list[Call] = []  # answered after the next tick
        self._ticks = 0

    def take(self, call: Call) -> bool:
        """Whether a tick must follow now."""
        resident = self._resident
        match call.request:
            case {"do": "ping"}:
                call.reply(self._about())
                return False
            case {"do": "follow", "seen": seen}:
                self._waiting.append(call)
                return seen != self._ticks
            case {"do": "quit"}:
                call.reply({})
                resident.click(Action("quit"))
                return False
            case {"do": "look" | "flush"}:
                resident.wishes.rung = True
            case {"do": "status" | "situation"}:
                resident.wishes.rung = True
                resident.read([battery.SENSOR])
            case {"do": "click", "action": [str(name), str(argument)]}:
                resident.click(Action(name, argument))
            case {"do": "request", "action": str(name), "by": str(by)} if name in REQUESTABLE:
                happening = NotableEvent(REQUESTABLE[name][0], f"{by} asked for {name}.", (by,))
                resident.wishes.happenings.append(happening)
            case _:
                raise InputError(
                    f"the running tray (version {VERSION}) does not know that request; restart it"
                )
        self._waiting.append(call)
        return True

    def answer(self, snapshot: Snapshot, around: Surroundings, decisions: list[Decision]) -> None:
        self._ticks += 1
        unclaimed = list(decisions)
        while self._waiting:
            call = self._waiting[0]
            call.reply(self._reply_to(call.request, snapshot, around, unclaimed))
            del self._waiting[0]

    def fail(self, reason: str) -> None:
        while self._waiting:
            self._waiting.pop().reply({"error": reason})

    def _about(self) -> Message:
        return {
            "version": VERSION,
            "pid": os.getpid(),
            "session": session_identity(),
            "has_icon": self._resident.has_icon,
            "sensor_errors": dict(self._resident.lamp.sampler.errors),
        }

    def _reply_to(
        self, request: Message, snapshot: Snapshot, around: Surroundings, unclaimed: list[Decision]
    ) -> Message:
        match request["do"]:
            case "status" | "follow":
                return build_report(snapshot, around, running=True)._asdict() | {"tick": self._ticks}
            case "situation":
                return self._resident.lamp.body.will.situation.to_json()
            case "flush":
                self._resident.lamp.save()
            case "request":
                occasion = REQUESTABLE[request["action"]][0]
                decision = next(each for each in unclaimed if each.intention.plan.occasion == occasion)
                unclaimed.remove(decision)
                return {"granted": decision.granted, "reason": decision.reason}
            case _:
                pass
        return {}
