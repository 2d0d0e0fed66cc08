"""`tidelamp mcp`."""

from argparse import ArgumentParser, Namespace

from ...core.extras import MissingExtraError
from ...core.features.catalogue import require_settings
from ...core.folders import Folders
from .parser import examples


def configure(parser: ArgumentParser) -> None:
    parser.epilog = examples(
        "claude mcp add --scope user tidelamp -- tidelamp mcp", "codex mcp add tidelamp -- tidelamp mcp"
    )


def run(options: Namespace) -> None:
    try:
        from ..agents.body_server import build_server
    except ModuleNotFoundError as error:
        if (error.name or "").startswith(("mcp", "pydantic")):
            raise MissingExtraError("mcp") from None
        raise
    folders = Folders.for_user()
    require_settings(folders.settings_file)
    build_server(folders).run("stdio")
