"""Whether a call of a discovered shape's helper is worth proposing for one match, and can be written."""

import re

from .file_kinds import is_test
from .findings import Finding
from .functions import enclosing_name, own_name
from .languages import LITERALS, of_kinds, parse_leniently, statements
from .matching import Match
from .sources import Source
from .variables import EXITS, Uses, interface_of


def as_helper_call(finding: Finding, found: Match, source: Source) -> Finding | None:
    """The places that a shape was discovered in are shown as a discovery until their file has the helper."""
    helper = found.pattern.helper
    # By the block, since the first statement may itself define a function.
    finding = finding._replace(function=enclosing_name(found.anchor.ancestors()[0], source.language))
    if finding.function in ("", helper) or not _call_fits(finding, found, source):
        return None
    if _provides(source, helper):
        return finding
    # As in a discovery, only names and literals may differ, so that a second scan finds what the first did.
    is_alike = all(found.filling(hole).kind() in {"identifier", *LITERALS} for hole in found.bindings)
    if not is_alike or is_test(finding.path) or f"{finding.path}:{finding.function}" in found.pattern.places:
        return None
    first = found.pattern.places[0].replace(":", ", ")
    return finding._replace(doubt=f"it repeats {first}; define or import {helper}() first", lacks=helper)


def _call_fits(finding: Finding, found: Match, source: Source) -> bool:
    """The call gives back all that the rest of the function reads, and takes nothing that is set inside."""
    language = source.language
    interface = interface_of(found.nodes, language)
    call = Uses(language, [parse_leniently(finding.after, language)])
    if any(name in interface.uses.bound and name not in interface.inputs for name in call.needed):
        return False
    if not found.pattern.after.startswith("return "):
        return call.bound.keys() >= set(interface.outputs)
    _, owner, *_ = found.nodes[-1].ancestors()
    ends_function = (
        owner.kind() in language.functions
        and statements(found.nodes[-1].ancestors()[0])[-1] == found.nodes[-1]
    )
    return ends_function or found.nodes[-1].kind() in EXITS


def _provides(source: Source, name: str) -> bool:
    functions = source.language.functions
    defined = (
        own_name(function) == name
        and not any(outer.kind() in functions or "class" in outer.kind() for outer in function.ancestors())
        for function in of_kinds(source.root, functions)
    )
    imports = (
        node.text()
        for node in statements(source.root)
        if "import" in node.kind() or "require(" in node.text()[:500]
    )
    return name in source.text and (
        any(defined) or any(re.search(rf"\b{re.escape(name)}\b", text) for text in imports)
    )
