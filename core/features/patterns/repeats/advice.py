"""Words the advice for a repeat. An agent may obey it unread, so "call that" must be safe to follow.

It is given only for two whole functions that are the same token for token, apart from the names of their
own variables, and only if the original can be called by its name from where the copy is.
"""

import builtins
import posixpath
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..parsing.sources import Source, from_here, stands_alone
from ..parsing.syntax import CLASSES, LITERALS, UnparsableError, definition_of, line_of, of_kinds, own_name
from ..parsing.tokens import DECLARED, Tokenised
from ..parsing.variables import Uses
from ..summary import read_record
from .modules import Modules, module_path

_SPELLING = ("def", "function", "=>")
_ANNOTATIONS = {"python": "type", "typescript": "type_annotation", "tsx": "type_annotation"}
_MANIFESTS = ("package.json", "pyproject.toml", "setup.py", "requirements.txt")
# A module with such a statement is a program, or is tied to one side of a web app.
_RUNS_ON_IMPORT = re.compile(
    r"(?:for|while|with|await|new|void)\b|(?:try:\s+)?[\w$.]*\(|\w+ = .*parse_args\("
    r"|.use (?:client|server)|import .server-only"
)
# Other decorators may register a function as a command, a task or a route, or change how it is called.
_PLAIN_DECORATOR = re.compile(r"cache|contextmanager|staticmethod|classmethod")
# What is in these folders is not shipped with the code outside them, nor what is outside `src` with it.
_APART = re.compile(r"(?:^|/)(?:scripts?|tools|bin|\.\w+)/")
_ABOUT_ITS_FILE = re.compile(
    r"(?<![\w.])(?:__(?:file|name|package|dirname|filename)(?:__)?\b|(?:globals|require)[(.]|import[(.])"
)
# This matches the relative path to a function that Python can import, and that is not private.
_PYTHON_WAY = r"(?:\.\.?/)*(?:(?!\d|__main__)\w+/)?(?:(?![\d_])\w+/)*(?!_)\w+"
_WORD = re.compile(r"[\w$]+")
_DEFINED = re.compile(
    r"\b(?:def|class|function\*?|const|let|var|enum|interface|type) +([\w$]+|[{\[][^}\]]*)|^[ \t]*(\w+) *[:=]"
    r"|^([\w(][\w, ()]*)(?:= | in )|^with .* as (\w+)",
    re.MULTILINE,
)
_EXPORTS = re.compile(
    r"(?m)^(?:export (?:\{[^}]*|default \w+)|(?:module\.)?exports\b[^=\n]*= *(?:\{[^}(]*|\w+))"
)
_ES_MODULE = re.compile(r"^(?:import|export)\b(?![(.])", re.MULTILINE)
_COMMON_JS = re.compile(r"\brequire\(|\bexports\b")


class Place(NamedTuple):
    """Says where one side of a repeat is."""

    path: str
    line: int
    end_line: int
    function: str | None
    whole: bool  # whether it is the whole function, not a run of its statements

    def shown(self, root: Path) -> str:
        """Return it as a terminal can open it, such as `app.py:4`, or `app.py:4-9` for a run."""
        return from_here(root / self.path, self.line) + ("" if self.whole else f"-{self.end_line}")


def advise(modules: Modules, copy: Place, of: Place, similarity: float) -> str:
    """Return a sentence such as "`make_slug` repeats `util.slugify`; call that"."""
    ours = f"{'' if copy.whole else 'part of '}`{copy.function}`" if copy.function else "this code"
    theirs = f"{'' if of.whole else 'part of '}`{Path(module_path(of.path)).name}.{of.function}`"
    remedy = "share one helper"
    with suppress(OSError, UnparsableError, RecursionError, StopIteration):  # a file has changed meanwhile
        are_alike = similarity == 1 and copy.whole and of.whole
        if are_alike and _Function(modules.root, of).can_replace(_Function(modules.root, copy), modules):
            remedy = "call that"
    return f"{ours} repeats {theirs if of.function else f'code in {Path(of.path).name}'}; {remedy}"


class _Function:
    """Reads a function from its file again, with all that the index leaves out."""

    def __init__(self, root: Path, place: Place) -> None:
        self.path, self.name = place.path, (place.function or "").rpartition(".")[2]
        self.source = Source.read(root, place.path)
        self.language = language = self.source.language
        functions = of_kinds(language.parse_leniently(self.source.text), language.functions)
        on_its_line = (each for each in functions if line_of(each) == place.line)
        self.node = next(each for each in on_its_line if own_name(each) == self.name)
        self.holder = definition_of(self.node).ancestors()[0]
        self.decorators = [each.text() for each in self.node.prev_all() if each.kind() == "decorator"]
        self.tokens = Tokenised(self.node, language).tokens
        uses = Uses(language).follow_function(self.node)
        is_shared = any(token.kind in ("global", "nonlocal") for token in self.tokens)
        self.variables = set[str]() if is_shared else uses.own | uses.private
        folders = (root / folder for folder in Path(place.path).parents)
        packages = (each for each in folders if any((each / name).exists() for name in _MANIFESTS))
        self.package = next(packages, root)
        kind = _ANNOTATIONS.get(language.grammar)
        self.types = {each.text() for each in (self.node.find_all(kind=kind) if kind else ())}

    def can_replace(self, copy: "_Function", modules: Modules) -> bool:
        """Tell whether this function does all that the copy does, and can be called from there."""
        takes_other_types = copy.types and not self.types <= copy.types
        if not self.name or self._words() != copy._words() or takes_other_types or self._is_rebound():
            return False
        if not all(map(_PLAIN_DECORATOR.search, self.decorators)):
            return False
        if self.path == copy.path:
            return self.holder.range() == copy.holder.range() and self.name != copy.name
        are_top_level = not (self.holder.parent() or copy.holder.parent())
        if not (are_top_level and self._is_public_to(copy) and self.package == copy.package):
            return False
        is_untyped = self.source.is_typed and not copy.source.is_typed
        is_script = any(_RUNS_ON_IMPORT.match(each.text()) for each in self.holder.children())
        if is_untyped or is_script or stands_alone(self.path) or stands_alone(copy.path):
            return False
        return self._means_the_same_in(copy, modules) and not modules.leads_to(self.path, copy.path)

    def _words(self) -> list[str]:
        """Return its decorators and tokens, without its name, and with its own variables numbered."""
        numbers: dict[str, int] = {}

        def numbered(word: re.Match[str]) -> str:
            return f"#{numbers.setdefault(word[0], len(numbers))}" if word[0] in self.variables else word[0]

        words = [
            _WORD.sub(numbered, token.text)
            if token.kind in ("identifier", DECLARED) or (token.kind in LITERALS and "{" in token.text)
            else token.text
            for token in self.tokens
            if token.text not in _SPELLING
        ]
        # The header loses the function's name, and its colons, which only lead to types.
        header = words.index("{") if "{" in words else 0
        words[:header] = (word for word in words[:header] if word not in (self.name, ":"))
        words += self.decorators + re.findall(r"""['"]use \w+""", self.node.text())  # such as "use server"
        return [word.replace("'", '"') for word in words]

    def _is_rebound(self) -> bool:
        """Tell whether later code may delete its name, or give it another value, such as a wrapper."""
        after = (each for each in definition_of(self.node).next_all() if self.name in each.text())
        later = [each for each in after if each.kind() not in CLASSES]  # a method may have the same name
        keyword = re.compile(rf"\b(?:del|global|import)\b(?:.*|\s*\([^)]*)\b{re.escape(self.name)}\b")
        is_assigned = self.name in Uses(self.language, later).bound
        return is_assigned or any(keyword.search(each.text()) for each in later)

    def _is_common_js(self, original: "_Function") -> bool:
        """Tell whether its file loads others with `require`, which cannot be relied on for an ES module."""
        manifest = read_record(self.package / "package.json", dict[str, object]) or {}
        if self.path.endswith((".cjs", ".cts", ".mjs", ".mts")) or manifest.get("type") == "module":
            return self.path.endswith((".cjs", ".cts"))
        # TypeScript and bundlers turn an `import` into a `require`, in both files unless a suffix forbids it.
        is_plain = not (self.source.is_typed or _ES_MODULE.search(self.source.text))
        says_so = is_plain and (manifest or _COMMON_JS.search(self.source.text))
        return bool(says_so) or original.path.endswith((".mjs", ".mts"))

    def _is_public_to(self, copy: "_Function") -> bool:
        way = posixpath.relpath(f"/{module_path(self.path)}", f"/{copy.path}/..")
        if _APART.search(way) or ("/src/" in f"/{copy.path}" and "/src/" not in f"/{self.path}"):
            return False
        if self.language.is_python:  # a private module is open only to the package that holds it
            return re.fullmatch(_PYTHON_WAY, f"{way}/{self.name}") is not None
        if copy._is_common_js(self) and _ES_MODULE.search(self.source.text):
            return False
        is_exported = definition_of(self.node).kind() == "export_statement"
        return is_exported or self.name in _WORD.findall(" ".join(_EXPORTS.findall(self.source.text)))

    def _defined(self) -> set[str]:
        """Return the names that its file seems to define, in any scope."""
        return set(_WORD.findall(" ".join(map("".join, _DEFINED.findall(self.source.text)))))

    def _means_the_same_in(self, copy: "_Function", modules: Modules) -> bool:
        """Tell whether each name that the two take from their files has the same origin in both."""
        ours, theirs = modules.imports(self.source), modules.imports(copy.source)
        used = {token.text for token in copy.tokens if token.kind in ("identifier", DECLARED)}
        we_define, they_define = self._defined(), copy._defined()
        used.update(_WORD.findall(" ".join(self.types & copy.types)))

        def is_the_same(name: str) -> bool:
            if theirs[name]:
                own = {f"{module_path(self.path)}/{name}"}
                texts = copy.source.text + (self.source.text if ours[name] else "")
                is_wrapped = f"\n{name} = " in texts
                return not is_wrapped and theirs[name] in ([ours[name]] if ours[name] else [own, {name}])
            # A name that the copy's file lacks is a global, or else its import has been forgotten.
            is_global = not self.language.is_python or theirs["*"] or hasattr(builtins, name)
            return name not in they_define and not (is_global and (ours[name] or name in we_define))

        is_movable = not _ABOUT_ITS_FILE.search(self.node.text()) and ours["*"] == theirs["*"]
        is_taken = self.name in they_define - {copy.name}
        return is_movable and not is_taken and all(map(is_the_same, used - copy.variables - {copy.name}))
