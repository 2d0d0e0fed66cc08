import ast
import subprocess
import sys
from importlib.util import resolve_name

import pytest

from support.needs import ROOT

LAYERS = ["core", "icons", "tray_app"]  # each may import those before it
HEAVY = {
    "numpy",
    "colour",
    "jinja2",
    "tqdm",
    "tomlkit",
    "ast_grep_py",
    "mcp",
    "duckdb",
    "asyncio",
    "argparse",
    "ssl",
}


def layers_imported(source, package):
    names = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            names |= {f"{module}.{alias.name}" for alias in node.names}
    return {name.removeprefix("tidelamp.").split(".")[0] for name in names} & set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS[:-1])
def test_imports_run_one_way(layer):
    forbidden = set(LAYERS[LAYERS.index(layer) + 1 :])
    files = list((ROOT / layer).rglob("*.py"))
    assert files
    for file in files:
        package = ".".join(("tidelamp", *file.relative_to(ROOT).parent.parts))
        assert not layers_imported(file.read_text("utf-8"), package) & forbidden, file


@pytest.mark.parametrize(
    "line", ["from ...icons.draw import x", "from ... import icons", "import tidelamp.icons"]
)
def test_the_check_sees_each_kind_of_import(line):
    assert layers_imported(f"def late():\n    {line}", "tidelamp.core.features.cycle") == {"icons"}


def test_the_tray_loads_nothing_heavy():
    program = "import sys, tidelamp.tray_app.service.worker, tidelamp.tray_app.errands; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout
    assert not HEAVY & set(loaded.split())
