"""The names that a spool line may hold.

They are plain strings because the hook cannot afford to import `enum`.
"""

# A line's first field says which of the types in `entries` the rest are.
ACTIVITY = "activity"
EVENT = "event"
USAGE = "usage"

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
