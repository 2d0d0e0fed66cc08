"""Where the store keeps what the user picks at run time. Commands write these while no tray runs."""

PAUSE_KEY = "paused_until"
ATMOSPHERE_KEY = "atmosphere"
