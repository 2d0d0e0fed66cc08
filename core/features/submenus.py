"""The order of the menu's rows. A feature puts a row in a submenu with `MenuRow(under=KEY)`.

The top level never changes, because a row that came or went would move the others under the pointer.
"""

BATTERY, AGENTS, WORKSPACE = "battery", "agents", "workspace"
JOURNAL, BELIEFS, SETTINGS = "journal", "beliefs", "settings"

OTHERS = "*"  # stands for the submenu's own items, and for any row that is not listed

# Each submenu's sections, which have a line between them. A section lists the keys or slots of its rows.
ORDER: dict[str, list[list[str]]] = {
    "": [
        [BATTERY, AGENTS, WORKSPACE],
        ["message"],
        ["pulse", "note", JOURNAL],
        ["cycle", BELIEFS, OTHERS],
        [SETTINGS, "quit"],
    ],
    BATTERY: [["message"], [OTHERS], ["shares", "busiest", "runaway"], ["until", "awake", "saver", "level"]],
    AGENTS: [["message"], [OTHERS], ["connect"]],
    WORKSPACE: [["left off"], ["message"], [OTHERS], ["reading", "patterns"], ["project", "add", "remove"]],
    JOURNAL: [["message", "lost"], [OTHERS], ["undo", "copy", "stand-up"], ["open", "history"]],
    BELIEFS: [["message"], [OTHERS], ["felt"]],
    SETTINGS: [
        ["first steps"],
        ["message", "warning", "move login", "paused", "pause"],
        [OTHERS],
        ["icon", "atmosphere", "welcome", "file", "diagnose"],
    ],
}
USUAL_ORDER = [["message"], [OTHERS]]
