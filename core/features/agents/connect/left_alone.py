"""What `connect` says of a file that it must not change."""

from ....errors import TidelampError


class LeftAloneError(TidelampError):
    """The file is not ours to change, so the user is given the text to put in it."""

    def __init__(self, message: str, to_paste: str) -> None:
        super().__init__(message)
        self.to_paste = to_paste
