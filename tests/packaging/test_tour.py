"""Every command once, with the libraries of this environment. `make test-oldest` relies on it."""

from support.needs import posix_only
from support.tour import extras_tour, full_tour

pytestmark = posix_only


def test_every_command_works(user):
    full_tour(user)
    extras_tour(user)
