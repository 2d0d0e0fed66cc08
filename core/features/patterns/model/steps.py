"""What a model is asked. Every answer becomes a suggestion, which is never safe."""

from ..editing import RefusedError, rewritten
from ..findings import MODEL_DOUBT, Finding, identify
from ..languages import Node
from ..notes import Note, draft_note, note_finding
from ..score import judged, s_score
from ..sources import Source
from . import prompts
from .answers import code_in, note_in, verdict_in
from .client import ModelServer, WrongAnswerError
from .passages import MAX_LINES, Passage


def abstract(server: ModelServer, source: Source, path: str, block: Passage) -> Finding:
    """a_abstract: the block as one named expression."""
    code = code_in(server.ask(prompts.ABSTRACT, block.unindented), source)
    after = "\n".join(block.indent + line if line else "" for line in code.split("\n")).lstrip()
    score = s_score(block.text, after, source.language, block.indent, source.width)
    if score == 0:
        raise WrongAnswerError("the model's code is no shorter, or loses more in clarity than it saves")
    return _checked(
        source, _finding(source, path, block, "model_abstract", "Block to one expression", after, score)
    )


def document(server: ModelServer, source: Source, path: str, function: Node) -> Finding:
    """a_document. The parameters come from the signature, where a model can only get them wrong."""
    draft = draft_note(function, source.language)
    code = "\n".join(function.text().split("\n")[:MAX_LINES])
    said = note_in(server.ask(prompts.DOCUMENT, code))
    note = Note(draft.parameters, said.result or draft.result, said.effects or draft.effects)
    return _checked(source, note_finding(source, path, function, note, MODEL_DOUBT))


def condense(server: ModelServer, source: Source, path: str, comment: Passage) -> Finding:
    """a_lint's terse form for a wordy comment."""
    note = note_in(server.ask(prompts.CONDENSE, comment.unindented))
    after = f"{source.language.comment_mark} {note}"
    score = s_score(
        comment.text, after, source.language, comment.indent, source.width, comments_may_change=True
    )
    if score == 0:
        raise WrongAnswerError("the model's note is no shorter than the comment")
    return _checked(
        source, _finding(source, path, comment, "model_comment", "Wordy comment to a note", after, score)
    )


def judge(server: ModelServer, finding: Finding) -> tuple[Finding, str]:
    """The finding with its score after a readability judge's verdict, and that verdict in words."""
    material = f"First:\n{finding.lead}{finding.before}\n\nSecond:\n{finding.lead}{finding.after}"
    readability, reason = verdict_in(server.ask(prompts.JUDGE, material))
    verdict = f"the judge gives {readability} of 5" + (f": {reason}" if reason else "")
    return finding._replace(score=judged(finding.score, readability)), verdict


def _finding(
    source: Source, path: str, passage: Passage, pattern: str, title: str, after: str, score: float
) -> Finding:
    return Finding(
        identify(path, passage.function, passage.text, after),
        path,
        passage.line,
        passage.function,
        pattern,
        title,
        passage.text,
        after,
        score,
        MODEL_DOUBT,
        passage.start,
        *source.line_around(passage.start, passage.start + len(passage.text)),
    )


def _checked(source: Source, finding: Finding) -> Finding:
    try:
        rewritten(source, [finding])
    except RefusedError as error:
        raise WrongAnswerError(f"the model's answer does not fit the file: {error}") from None
    return finding
