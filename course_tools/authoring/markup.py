"""Expands what authors mark in a source: solutions, hints and quiz questions."""

import ast
import re
from dataclasses import dataclass

from course_utils.runtime import CourseError

_SOLUTION = re.compile(r"^( *)# <solution>\n(.*?)^ *# </solution>\n", re.M | re.S)
_HINT = re.compile(r"^# hint: (.*(?:\n#   .*)*)\n?", re.M)
_CHECK = re.compile(r'^check\("((?:\d\d|[A-Z])\.\w+)", (.*)\)$', re.M)
_CHOICE = re.compile(r"^- \[([ x])\] ", re.M)


@dataclass(frozen=True)
class Exercise:
    name: str
    blank: str
    solved: str
    check_line: str
    hints: list[str]

    def help_text(self) -> str:
        code = self.solved.replace(self.check_line, "").strip()
        folds = [_fold(f"Hint {n}", hint) for n, hint in enumerate(self.hints, 1)]
        return "\n".join([*folds, _fold("Solution", f"```python\n{code}\n```")])


def _fold(summary: str, body: str) -> str:
    return f"<details><summary>{summary}</summary>\n\n{body}\n\n</details>"


def _gap(solution: re.Match[str], checked: list[str]) -> str:
    """Leave `return ...` in a function, and elsewhere a blank for each name to be checked."""
    indent, code = solution.groups()
    if indent:
        return f"{indent}return ...  # your code here\n"
    tree = ast.parse(code)
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    assigned = [name.id for name in names if isinstance(name.ctx, ast.Store)]
    gaps = {name: f"{name} = ...  # your code here\n" for name in assigned}
    for node in tree.body:
        if isinstance(node, ast.FunctionDef):
            start = f"def {node.name}({ast.unparse(node.args)}):"
            gaps[node.name] = f"\n\n{start}\n    return ...  # your code here\n\n"
    return "".join(gaps.get(name, "") for name in checked)


def read_exercise(source: str) -> Exercise:
    hints = [re.sub(r"\n# +", " ", hint) for hint in _HINT.findall(source)]
    code = _HINT.sub("", source).strip()
    check = _CHECK.search(code)
    if not (check and hints and _SOLUTION.search(code)):
        raise CourseError(f"An exercise needs a solution, hints and a check line:\n{source}")
    blank = _SOLUTION.sub(lambda solution: _gap(solution, check[2].split(", ")), code)
    return Exercise(check[1], blank, _SOLUTION.sub(r"\2", code), check[0], hints)


def quiz_text(source: str) -> str:
    """Turn `- [x] choice | why` lines into choices that open to say whether they are right."""
    question, *parts = _CHOICE.split(source)
    if parts[::2].count("x") != 1:
        raise CourseError(f"A quiz question needs exactly one [x] choice:\n{source}")
    folds = []
    for mark, text in zip(parts[::2], parts[1::2], strict=True):
        choice, _, why = " ".join(text.split()).partition(" | ")
        # Markdown is not rendered inside <summary>.
        choice = re.sub(r"`(.+?)`", r"<code>\1</code>", choice.replace("<", "&lt;"))
        folds.append(_fold(choice, f"{'✅ **Yes.**' if mark == 'x' else '❌ **No.**'} {why}"))
    return "\n".join([question.strip(), "", *folds])
