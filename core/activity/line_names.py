"""The names that a spool line may hold.

They are plain strings because the hook cannot afford to import `enum`.
"""

# A line's first field says which of the types in `spool_entries` the rest are.
ACTIVITY = "activity"
EVENT = "event"
USAGE = "usage"
# A line's length never changes, since an older tray may be the one to read it. It passes over these.
RUN = "run"
BACKGROUND = "background"
LIMIT = "limit"
REPOSITORY = "repository"

# What an agent can report, whatever its own name for it.
SESSION_BEGAN = "session-began"
SESSION_ENDED = "session-ended"
PROMPTED = "prompted"
CALL_BEGAN = "call-began"
CALL_SUCCEEDED = "call-succeeded"
CALL_FAILED = "call-failed"
CALL_INTERRUPTED = "call-interrupted"
ASKED = "asked"
STILL_ASKING = "still-asking"  # a notification, which comes some seconds after the question
ANSWERED = "answered"
TURN_ENDED = "turn-ended"
TURN_INTERRUPTED = "turn-interrupted"
AT_PROMPT = "at-prompt"  # the agent has sat at its prompt for a while
SUBAGENT_BEGAN = "subagent-began"
SUBAGENT_ENDED = "subagent-ended"

# What Tidelamp finds out by itself.
ALL_STOPPED = "all-stopped"  # neither the main turn nor a subagent runs
PROCESS_LOST = "process-lost"  # its id belongs to another process
VISITED = "visited"  # the user has looked at its terminal

# In the place of an event's tool, and of its call.
ERROR = "error"  # ended the turn
RATE_LIMIT = "rate_limit"  # was that error
ELICITATION = "elicitation"  # a question that is no tool call
