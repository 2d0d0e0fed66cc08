"""`tidelamp mcp`."""

from ...core.extras import MissingExtraError
from .command import Command
from .parser import Parser


def configure(parser: Parser) -> None:
    parser.examples(
        "claude mcp add --scope user tidelamp -- tidelamp mcp", "codex mcp add tidelamp -- tidelamp mcp"
    )


def run(command: Command) -> None:
    try:
        from ..agents.body_server import build_server
    except ModuleNotFoundError as error:
        if (error.name or "").startswith(("mcp", "pydantic")):
            raise MissingExtraError("mcp") from None
        raise
    command.settings()
    build_server(command.folders).run("stdio")
