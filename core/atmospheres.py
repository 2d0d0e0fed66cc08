"""The named looks for the icon's rim and the history page."""

ATMOSPHERES = {
    "clear": "plain and neutral",
    "ember": "warm, for work under way",
    "dawn": "golden, for waiting",
    "storm": "violet, for strain",
    "night": "cool and dim, for when you are away",
}
DEFAULT_ATMOSPHERE = "clear"
