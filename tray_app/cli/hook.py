"""The help page of `tidelamp hook`. The command itself branches off in `entry`, before any parser."""

from argparse import ArgumentParser, Namespace

from ..agents.hook import DEFAULT_AGENT, run_hook
from .parser import examples


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--agent", default=DEFAULT_AGENT, metavar="NAME", help=f"who reports (default: {DEFAULT_AGENT})"
    )
    parser.add_argument("--data", default="", metavar="DIR", help="the data folder, to save looking it up")
    parser.epilog = examples(
        "tidelamp connect claude-code    # installs it for you",
        """echo '{"hook_event_name": "Stop", "session_id": "1"}' | tidelamp hook --agent my-agent""",
    )


def run(options: Namespace) -> int:
    return run_hook(["--agent", options.agent, "--data", options.data])
