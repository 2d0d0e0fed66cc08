"""Every setting and its default. Each section is one table of `settings.toml`."""

from typing import NamedTuple


class AlertSettings(NamedTuple):
    battery: bool = True
    low_percent: float = 20
    critical_percent: float = 7
    critical_minutes: float = 10
    weak_charger: bool = True
    high_drain: bool = True
    charged: bool = False
    charged_percent: float = 80
    agent_waiting: bool = False
    quiet_hours: str = ""  # such as "22:00-07:00"


class Weights(NamedTuple):
    recency: float = 0.50
    energy_24h: float = 0.25
    rhythm: float = 0.15
    chrono_utc: float = 0.10


class Thresholds(NamedTuple):
    """The strength at which each label begins."""

    stirring: float = 0.20
    coherent: float = 0.50
    resonant: float = 0.80


class CoherenceSettings(NamedTuple):
    bridge: bool = False  # copy each deliberate reading into the workspace's data/state.json
    weights: Weights = Weights()
    thresholds: Thresholds = Thresholds()


class ScheduleSettings(NamedTuple):
    enabled: bool = True
    folder: str = ""  # empty: `schedules` in the config folder


class HistorySettings(NamedTuple):
    detail_days: float = 30  # older samples are thinned; pulses never are


class PatternSettings(NamedTuple):
    scan_when_away: bool = False
    model_url: str = ""  # an OpenAI-compatible server; empty keeps the model step off
    model: str = ""
    model_timeout_seconds: float = 120


class Settings(NamedTuple):
    alerts: AlertSettings = AlertSettings()
    coherence: CoherenceSettings = CoherenceSettings()
    schedules: ScheduleSettings = ScheduleSettings()
    history: HistorySettings = HistorySettings()
    patterns: PatternSettings = PatternSettings()
