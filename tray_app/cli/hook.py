"""The help page of `tidelamp hook`. The command itself branches off in `entry`, before any parser."""

from ..agents.hook import DEFAULT_AGENT
from .parser import Parser


def configure(parser: Parser) -> None:
    parser.add_argument(
        "--agent", default=DEFAULT_AGENT, metavar="NAME", help=f"who reports (default: {DEFAULT_AGENT})"
    )
    parser.add_argument("--data", default="", metavar="DIR", help="the data folder, to save looking it up")
    parser.examples(
        "tidelamp connect claude-code    # installs it for you",
        """echo '{"hook_event_name": "Stop", "session_id": "1"}' | tidelamp hook --agent my-agent""",
    )
