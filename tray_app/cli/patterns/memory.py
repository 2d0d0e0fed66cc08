"""`patterns state`, `list`, `reject` and `restore`."""

from ....core.features.patterns.learning import forget_rejections, reject_by_id
from ....core.features.patterns.library import user_patterns_file
from ....core.features.patterns.project import Project
from ....core.formats.text import count_of, one_line
from ..command import Command
from ..output import print_json, tell


def run_state(_command: Command, project: Project) -> None:
    print_json(project.state.load().as_json())


def run_list(command: Command, project: Project) -> None:
    state = project.state.load()
    patterns = [
        each for each in project.rewriter.patterns.values() if not each.parents or state.known(each.name)
    ]
    if command.json:
        print_json(
            [
                {
                    "name": each.name,
                    "language": each.language.family,
                    "signature": each.signature,
                    "replaces": each.replaces,
                    "confidence": state.confidence(each.name),
                    "can_be_safe": not each.caution,
                }
                for each in patterns
            ]
        )
        return
    width = max(len(each.name) for each in patterns)
    for each in patterns:
        kind = "learned" if each.name in state.lessons else "suggestion" if each.caution else "guarded"
        signature = one_line(each.signature, 70)
        print(f"{each.name:{width}}  {state.confidence(each.name):.2f}  {kind:10}  {signature}", flush=True)
    tell(f"Your own patterns go in {user_patterns_file(project.folders)}")


def run_reject(command: Command, project: Project) -> None:
    ids = list(dict.fromkeys(each.strip().lower() for each in command.ids))
    reject_by_id(project, ids)
    command.notify_tray()
    print(f"Rejected {count_of(len(ids), 'finding')}; `tidelamp patterns restore` brings rejected ones back.")


def run_restore(_command: Command, project: Project) -> None:
    count = forget_rejections(project)
    print(f"The next scan may show {count_of(count, 'rejected finding')} again.")
