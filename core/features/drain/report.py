"""The feature's part of `status --json`, from which a command learns whose processes are whose."""

from ...engine.report import Json
from .ownership import Owner, revived_owner
from .state import DrainState


def as_json(state: DrainState) -> Json:
    runaways = [
        {
            "agent": each.owner.agent,
            "project": each.owner.project,
            "pid": each.pid,
            "name": each.program,
            "cpu_percent": round(each.cpu_percent, 1),
            "minutes": int(each.seconds // 60),
        }
        for each in state.runaways
    ]
    return {"runaways": runaways, "agent_processes": [each._asdict() for each in state.owners]}


def owners_in(status: Json) -> list[Owner]:
    """Only a running tray knows what the runs that have ended left behind."""
    runs = sorted(status["agents"], key=lambda run: _recency(run.get("turn_ended_at")))
    listed = (Owner(r["pid"], r["agent"], r["title"], r["project"]) for r in runs if r.get("pid"))
    followed = (revived_owner(Owner(**each)) for each in status.get("agent_processes", ()))
    return list({owner.pid: owner for owner in (*listed, *followed)}.values())


def _recency(turn_ended_at: str | None) -> tuple[bool, str]:
    return turn_ended_at is None, turn_ended_at or ""
