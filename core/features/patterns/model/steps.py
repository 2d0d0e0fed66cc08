"""What a model is asked. Every answer becomes a suggestion, which is never safe."""

from textwrap import dedent

from ..editing import EditRefusedError, rewritten
from ..findings import MODEL_DOUBT, Finding
from ..generalising import lesson_from_rewrite
from ..languages import Node
from ..notes import Note, draft_note, note_finding
from ..score import judged, s_score
from ..sources import Source
from . import prompts
from .answers import code_in, note_in, verdict_in
from .client import ModelServer, WrongAnswerError
from .passages import MAX_LINES


def abstract(server: ModelServer, source: Source, path: str, nodes: list[Node]) -> Finding:
    """a_abstract: the statements as one named expression."""
    block = Finding.at(source, path, nodes)
    code = code_in(server.ask(prompts.ABSTRACT, dedent(block.lead + block.before)), source)
    after = "\n".join(block.lead + line if line else "" for line in code.split("\n")).lstrip()
    draft = block._replace(pattern="model_abstract", title="Block to one expression", after=after)
    finding = _scored(source, draft, "the model's code is no shorter, or loses more in clarity than it saves")
    return finding._replace(teaches=lesson_from_rewrite(finding, nodes, source.language))


def document(server: ModelServer, source: Source, path: str, function: Node) -> Finding:
    """a_document. The parameters come from the signature, where a model can only get them wrong."""
    draft = draft_note(function, source.language)
    code = "\n".join(function.text().split("\n")[:MAX_LINES])
    said = note_in(server.ask(prompts.DOCUMENT, code))
    note = Note(draft.parameters, said.result or draft.result, said.effects or draft.effects)
    return _checked(source, note_finding(source, path, function, note, MODEL_DOUBT))


def condense(server: ModelServer, source: Source, comment: Finding) -> Finding:
    """a_lint's terse form for a wordy comment."""
    note = note_in(server.ask(prompts.CONDENSE, dedent(comment.lead + comment.before)))
    after = f"{source.language.comment_mark} {note}"
    draft = comment._replace(pattern="model_comment", title="Wordy comment to a note", after=after)
    return _scored(source, draft, "the model's note is no shorter than the comment", is_comment=True)


def judge(server: ModelServer, finding: Finding) -> tuple[Finding, str]:
    """The finding with its score after a readability judge's verdict, and that verdict in words."""
    material = f"First:\n{finding.lead}{finding.before}\n\nSecond:\n{finding.lead}{finding.after}"
    readability, reason = verdict_in(server.ask(prompts.JUDGE, material))
    verdict = f"the judge gives {readability} of 5" + (f": {reason}" if reason else "")
    return finding._replace(score=judged(finding.score, readability)), verdict


def _scored(source: Source, draft: Finding, if_no_gain: str, *, is_comment: bool = False) -> Finding:
    before, after = draft.before, draft.after
    score = s_score(before, after, source.language, draft.lead, source.width, comments_may_change=is_comment)
    if score == 0:
        raise WrongAnswerError(if_no_gain)
    return _checked(source, draft.identified(before, after)._replace(score=score, doubt=MODEL_DOUBT))


def _checked(source: Source, finding: Finding) -> Finding:
    try:
        rewritten(source, [finding])
    except EditRefusedError as error:
        raise WrongAnswerError(f"the model's answer does not fit the file: {error}") from None
    return finding
