"""The top level never changes: a row that came or went would move the others under the pointer.

A feature lends its rows to one of these, with `MenuRow(under=KEY)`.
"""

# The places that are taken:
#   battery    READINGS +10 what is using it · CONTROLS +10 I need it until, +20 keep awake, +30 power saver
#   agents     CONTROLS +40 Connect an agent
#   workspace  HEADLINE +10 Where you left off · READINGS +20 why this reading, +80 patterns
#              · CONTROLS +10 each workspace, +20 add, +30 remove
#   journal    NOTICES +20 lost pulses · ACTIONS +10 undo, +20 Copy today, +30 Copy stand-up
#              · READINGS +10 Open log, +90 History
#   settings   HEADLINE the welcome · NOTICES +30 warnings, +90 pause · CONTROLS +29 icon, +30 atmosphere
BATTERY, AGENTS, WORKSPACE = "battery", "agents", "workspace"
JOURNAL, BELIEFS, SETTINGS = "journal", "beliefs", "settings"
