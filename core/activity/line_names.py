"""Goes with its last caller."""

EVENT, VISITED, ASKED = "event", "visited", "asked"
