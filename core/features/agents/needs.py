"""Goes with its last caller."""

NeedKey = tuple[str, str, float]
