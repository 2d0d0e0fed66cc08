"""The icon's fixed colours."""

Rgb = tuple[int, int, int]

# About as light as a dark bar, so that a colour which stands out from the outline stands out there too.
OUTLINE: Rgb = (36, 38, 43)
MARK: Rgb = (255, 255, 255)
BOLT: Rgb = (126, 240, 122)  # a white one would look like a bite out of the lamp on a light bar
BADGE: Rgb = (255, 176, 32)
WARNING: Rgb = (255, 214, 10)

RIMS: dict[str, Rgb] = {
    "clear": (222, 226, 232),
    "ember": (255, 150, 92),
    "dawn": (255, 214, 102),
    "storm": (190, 156, 255),
    "night": (112, 146, 200),
}


def from_hex(colour: str) -> Rgb:
    red, green, blue = bytes.fromhex(colour[1:])
    return red, green, blue


def to_hex(colour: Rgb) -> str:
    return "#" + bytes(colour).hex().upper()


def mix(base: Rgb, other: Rgb, share: float) -> Rgb:
    """`base` with `share` of `other` stirred in."""
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(base, other, strict=True))
    return red, green, blue
