"""The settings of Patterns."""

from ...store.settings import Setting, TextForm

SCAN_WHEN_AWAY = Setting(
    "patterns.scan_when_away", False, "Scan the active workspace on mains power while you are away."
)
MODEL_URL = Setting(
    "patterns.model_url",
    "",
    "An OpenAI-compatible server. Code is sent to it only when you ask for the model step.",
    form=TextForm(
        "an address that starts with http:// or https://",
        lambda text: text.startswith(("http://", "https://")),
    ),
)
MODEL = Setting("patterns.model", "")
MODEL_TIMEOUT = Setting[float]("patterns.model_timeout_seconds", 120, range=(0.1, 3600))

PARTS = (SCAN_WHEN_AWAY, MODEL_URL, MODEL, MODEL_TIMEOUT)
