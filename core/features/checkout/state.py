"""What the checkout feature publishes."""

from pathlib import Path
from typing import NamedTuple

from ...git.work import OwnCommit, Uncommitted


class CheckoutState(NamedTuple):
    path: Path | None = None  # of the workspace that was asked about
    changes: Uncommitted | None = None  # `None` outside a repository, and when git fails
    commits: tuple[OwnCommit, ...] = ()  # the user's own, oldest first

    def at(self, path: Path | None) -> "CheckoutState":
        """Empty while git has not answered since a switch of workspace."""
        return self if path == self.path else CheckoutState()
