"""A base for the records in which features declare their parts.

At run time it is `NamedTuple`, because dataclasses would slow the tray's start. The type checker is shown
a dataclass, because it cannot infer a lambda that is passed to a `NamedTuple`.
"""

from typing import TYPE_CHECKING, NamedTuple, dataclass_transform

if TYPE_CHECKING:

    @dataclass_transform()
    class Declaration: ...

else:
    Declaration = NamedTuple
