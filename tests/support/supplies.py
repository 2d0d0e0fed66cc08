"""A power-supply folder made of plain files."""


def write_supplies(folder, supplies):
    """`supplies` maps each name to its attributes. Bytes are written as they are."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, attributes in supplies.items():
        (folder / name).mkdir(exist_ok=True)
        for attribute, value in attributes.items():
            (folder / name / attribute).write_bytes(
                value if isinstance(value, bytes) else f"{value}\n".encode()
            )
    return folder


def mismatches(reading, expected):
    """The keys of `expected` that the `reading` dictionary gets wrong, by the public cases' tolerances."""
    wrong = {}
    for key, right in expected.items():
        value = reading[key]
        slack = {
            "percent": 1.5,
            "health_percent": 2,
            "watts": 0.12 * right if key == "watts" and right else 0,
        }
        if value != right and not (
            key in slack and None not in (value, right) and abs(value - right) <= slack[key]
        ):
            wrong[key] = (value, right)
    return wrong
