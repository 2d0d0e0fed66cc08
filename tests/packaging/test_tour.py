"""Every command once, with the libraries of this environment. Run by `make test-oldest`."""

import pytest

from support.needs import posix_only
from support.tour import extras_tour, full_tour

pytestmark = [pytest.mark.slow, posix_only]


def test_every_command_works(user):
    full_tour(user)
    extras_tour(user)
