"""Expands what authors mark in a source: solutions, hints and quiz questions."""

import ast
import re
from dataclasses import dataclass

from course_utils.runtime import CourseError

_SOLUTION = re.compile(r"^([ \t]*)# <solution> *\n(.*?)^[ \t]*# </solution> *\n", re.M | re.S)
HINT = re.compile(r"^[ \t]*# *hint *\d*: *(.*(?:\n[ \t]*#  .*)*)\n?", re.M | re.I)
_CHECK = re.compile(r"""^check\(["']([\w.-]+)["'], *(.+)\) *$""", re.M)
_CHOICE = re.compile(r"^[-*] \[([ xX])\] ", re.M)


@dataclass(frozen=True)
class Exercise:
    name: str
    blank: str
    solved: str
    check_line: str
    hints: list[str]
    answers: list[str]  # the names that the check line passes on

    def help_text(self) -> str:
        code = self.solved.replace(self.check_line, "").strip()
        folds = [_fold(f"Hint {n}", hint) for n, hint in enumerate(self.hints, 1)]
        return "\n".join([*folds, _fold("Solution", f"```python\n{code}\n```")])


def _fold(summary: str, body: str) -> str:
    return f"<details><summary>{summary}</summary>\n\n{body}\n\n</details>"


def _gap(solution: re.Match[str], checked: list[str]) -> str:
    """Leave `return ...` or `...` in a block, and elsewhere a blank for each name to be checked."""
    indent, code = solution.groups()
    if indent:
        outermost = re.findall(r"^\w+", solution.string[: solution.start()], re.M)
        returns = outermost[-1:] in (["def"], ["class"]) and bool(re.search(r"\breturn\b", code))
        return f"{indent}{'return ' * returns}...  # your code here\n"
    tree = ast.parse(code)
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    assigned = [name.id for name in names if isinstance(name.ctx, ast.Store)]
    gaps = {name: f"{name} = ...  # your code here\n" for name in assigned}
    for node in tree.body:
        if isinstance(node, ast.FunctionDef):
            start = f"def {node.name}({ast.unparse(node.args)}):"
            gaps[node.name] = f"\n\n{start}\n    return ...  # your code here\n\n"
    return "".join(gaps.get(name, "") for name in checked) or "# your code here\n"


def read_exercise(source: str) -> Exercise:
    hints = [re.sub(r"\n\s*# +", " ", hint) for hint in HINT.findall(source)]
    code = HINT.sub("", source).strip()
    checks = list(_CHECK.finditer(_SOLUTION.sub("", code)))
    if len(checks) != 1 or not _SOLUTION.search(code):
        raise CourseError(
            "An exercise needs its answer between `# <solution>` and `# </solution>`, and below "
            f'that one line such as `check("week1.scale", scale)`:\n{source}'
        )
    [check] = checks
    try:
        nodes = ast.walk(ast.parse(check[2]))
        answers = list(dict.fromkeys(node.id for node in nodes if isinstance(node, ast.Name)))
        blank = _SOLUTION.sub(lambda solution: _gap(solution, answers), code)
    except SyntaxError as error:
        raise CourseError(f"This exercise is not valid Python ({error.msg}):\n{source}") from None
    return Exercise(check[1], blank, _SOLUTION.sub(r"\2", code), check[0], hints, answers)


@dataclass(frozen=True)
class Quiz:
    question: str
    choices: list[str]
    reasons: list[str]
    right: int


def read_quiz(source: str) -> Quiz:
    """A question, followed by lines of the form `- [x] choice | why`."""
    question, *parts = _CHOICE.split(source)
    marks = [mark.lower() for mark in parts[::2]]
    if marks.count("x") != 1:
        raise CourseError(f"A quiz question needs exactly one [x] choice:\n{source}")
    lines = [" ".join(text.split()).partition(" | ") for text in parts[1::2]]
    choices, _, reasons = map(list, zip(*lines, strict=True))
    return Quiz(question.strip(), choices, reasons, marks.index("x"))


def quiz_text(source: str) -> str:
    """The question, with choices that open to say whether they are right."""
    quiz, folds = read_quiz(source), []
    for place, (choice, why) in enumerate(zip(quiz.choices, quiz.reasons, strict=True)):
        # Markdown is not rendered inside <summary>.
        choice = re.sub(r"`(.+?)`", r"<code>\1</code>", choice.replace("<", "&lt;"))
        verdict = "✅ **Yes.**" if place == quiz.right else "❌ **No.**"
        folds.append(_fold(choice, f"{verdict} {why}"))
    return "\n".join([quiz.question, "", *folds])
