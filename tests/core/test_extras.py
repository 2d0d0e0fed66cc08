import itertools
import tomllib

import pytest
from packaging.requirements import Requirement

from support.needs import ROOT
from tidelamp.core.extras import MissingExtraError, why_left_out

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
PYTHONS = [(3, minor) for minor in range(11, 17)]
PROCESSORS = ["x86_64", "aarch64", "arm64", "AMD64", "ARM64", "armv7l", "i686", "riscv64", "amd64"]


@pytest.mark.parametrize("extra", sorted(set(PROJECT["optional-dependencies"]) - {"all"}))
def test_a_reason_is_given_exactly_where_the_markers_leave_the_library_out(extra):
    marker = Requirement(PROJECT["optional-dependencies"][extra][0]).marker
    for python, processor in itertools.product(PYTHONS, PROCESSORS):
        system = {"python_version": "{}.{}".format(*python), "platform_machine": processor}
        is_installed = marker is None or marker.evaluate(system)
        assert is_installed == (why_left_out(extra, python, processor) is None), system


@pytest.mark.parametrize(
    ("python", "processor", "advice"),
    [
        ((3, 14), "arm64", 'pipx install --force ".[patterns]"'),
        ((3, 15), "arm64", "not built for Python 3.15; move Tidelamp to 3.14"),
        ((3, 15), "ARM64", "not built for Windows on Arm"),
        ((3, 11), "armv7l", "not built for this processor (armv7l)"),
    ],
)
def test_only_advice_that_can_help_is_given(monkeypatch, python, processor, advice):
    with monkeypatch.context() as patch:
        patch.setattr("platform.machine", lambda: processor)
        patch.setattr("sys.version_info", python)
        message = str(MissingExtraError("patterns"))
    assert advice in message and ("not built" in message) != (".[patterns]" in message)
