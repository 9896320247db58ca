"""Reads a notebook's code, without running it, to find the earlier cells that each cell needs.

When in doubt, a cell is needed: running one too many only costs time.
"""

import ast
import builtins
import re
import symtable
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from IPython.core.inputtransformer2 import TransformerManager

_WRAPPERS = re.compile(r"\A\s*%%(?:time|capture)\b.*|^([ \t]*)%time +", re.M)
_ONLY_READS = re.compile(r"print|len|show_\w+|.*\.(fit|evaluate|predict)")
# Code that may act through files or settings, where no variable shows it.
_ACTS_OUTSIDE = re.compile(
    r"save|write|dump|open\(|export|extract\w*\(|Checkpoint|mkdir|makedirs|\bto_\w+\(['\"]|seed\("
    r"|set_|\b(os|sys|shutil|subprocess)\.|get_ipython|exec\(|globals\(|import \*"
)
_OUTSIDE = "<outside>"
_NEVER_CHANGED = {"run"}  # it holds the folders of a lesson
_DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
# IPython raises IndexError for half a magic, and RuntimeError for hundreds in one cell.
UNREADABLE = (SyntaxError, ValueError, IndexError, RuntimeError, MemoryError)


def parse(code: str) -> ast.Module:
    """A cell as Python, with IPython's magics turned into calls."""
    return ast.parse(TransformerManager().transform_cell(_WRAPPERS.sub(r"\1", code)))


def _statements(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Loops and `with` blocks are opened up, so that their own variables need no earlier cell."""
    for statement in body:
        if isinstance(statement, ast.For):
            yield ast.Assign([statement.target], statement.iter, lineno=0)
            yield from _statements(statement.body + statement.orelse)
        elif isinstance(statement, ast.With):
            for item in statement.items:
                target = item.optional_vars or ast.Name("_", ast.Store())
                yield ast.Assign([target], item.context_expr, lineno=0)
            yield from _statements(statement.body)
        else:
            yield statement


def _globals(statement: ast.stmt) -> tuple[set[str], set[str], set[str]]:
    """The notebook's variables that a statement uses, that it sets, and that it may set."""
    top = symtable.symtable(ast.unparse(statement), "cell", "exec")
    used = {symbol.get_name() for symbol in top.get_symbols() if symbol.is_referenced()}
    maybe_set = {symbol.get_name() for symbol in top.get_symbols() if symbol.is_local()}
    scopes = top.get_children()
    for scope in scopes:
        used |= {symbol.get_name() for symbol in scope.get_symbols() if symbol.is_global()}
        scopes += scope.get_children()
    if isinstance(statement, _DEFINITIONS):
        return used, maybe_set, set()
    targets = [node for target in getattr(statement, "targets", []) for node in ast.walk(target)]
    bound = {n.id for n in targets if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    return used | (maybe_set - bound), bound, maybe_set - bound


def _drop_what_is_only_read(statement: ast.stmt) -> None:
    """`model.fit(images)` changes the model, and leaves the images as they were."""

    def calls(node: ast.AST) -> list[ast.Call]:
        return [inner for inner in ast.walk(node) if isinstance(inner, ast.Call)]

    for call in calls(statement):
        if _ONLY_READS.fullmatch(ast.unparse(call.func)):
            call.args = list(filter(calls, call.args))
            call.keywords = [k for k in call.keywords if calls(k) or k.arg == "callbacks"]


def _reach(names: Iterable[str], links: Mapping[str, set[str]]) -> set[str]:
    found = set(names)
    while more := {linked for name in found for linked in links.get(name, ())} - found:
        found |= more
    return found


@dataclass
class Trace:
    """What one cell does."""

    needs: set[int]  # the numbers of all the cells that it depends on, and its own
    reads: set[str] = field(default_factory=set)  # the variables that it takes from earlier cells
    changes: set[str] = field(default_factory=set)
    acts_outside: bool = False


class Tracer:
    """Takes a notebook's cells in order."""

    def __init__(self) -> None:
        self._last_change: dict[str, Trace] = {}
        # A function, or a second name for an object, uses and may change other variables later.
        self._uses: dict[str, set[str]] = defaultdict(set)
        self._may_change: dict[str, set[str]] = defaultdict(set)
        self._fixed = set(vars(builtins))  # modules and functions: using them does not change them
        self.settings: set[str] = set()  # a lesson's own cells only read these

    def needs(self, names: Iterable[str]) -> set[int]:
        """The cells that give these variables the values that they have now."""
        known = _reach(names, self._uses) & self._last_change.keys()
        return {number for name in known for number in self._last_change[name].needs}

    def add(self, number: int, code: str, from_course: bool) -> Trace:
        """A cell `from_course` is known to leave no file or setting that an answer needs."""
        trace = Trace({number})
        try:
            for statement in _statements(parse(code).body):
                self._follow(statement, trace, from_course)
        except UNREADABLE:
            trace.acts_outside = True  # so that it runs, and its error is reported
        return trace

    def _follow(self, statement: ast.stmt, trace: Trace, from_course: bool) -> None:
        acts = not from_course and _ACTS_OUTSIDE.search(ast.unparse(statement))
        outside = {_OUTSIDE} if acts else set()
        used, bound, maybe_set = _globals(statement)
        _drop_what_is_only_read(statement)
        touched = _globals(statement)[0] | outside
        trace.needs |= self.needs(used)
        trace.reads |= used - trace.changes
        changed = set()
        if isinstance(statement, _DEFINITIONS):
            self._fixed |= bound
            trace.acts_outside |= bool(outside) and not bound
        else:
            self._fixed -= bound | maybe_set
            changed = _reach(touched, self._may_change) - self._fixed - _NEVER_CHANGED
            trace.acts_outside |= _OUTSIDE in changed
            changed -= {_OUTSIDE, *(self.settings - maybe_set if from_course else ())}
        for name in bound:
            self._uses[name], self._may_change[name] = set(used), set(touched)
        for name in (changed & touched) - bound:
            self._uses[name] |= used
            self._may_change[name] |= touched - outside
        trace.changes |= changed | bound
        self._last_change |= dict.fromkeys(changed | bound, trace)
