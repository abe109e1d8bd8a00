"""`--help`, laid out as a person would write it: no type names, and options under headings."""

import inspect
import shutil
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal, get_args, get_origin, get_type_hints

from typer.core import TyperCommand, TyperGroup

_EXAMPLE = "For example:"
_WIDEST, _WIDEST_TERM = 100, 28
_GENERAL = "Options"


class Command(TyperCommand):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        parameters = [each for each in self.get_params(ctx) if not getattr(each, "hidden", False)]
        arguments = [each for each in parameters if not each.opts[0].startswith("-")]
        about, _, example = inspect.cleandoc(self.help or "").partition(_EXAMPLE)
        usage = [f"Usage: {ctx.command_path}", *map(_in_usage, arguments), "[OPTIONS]"]
        blocks = [" ".join(usage), *map(_filled, about.strip().split("\n\n"))]
        if example:
            blocks.append(f"{_EXAMPLE}\n  {' '.join(example.split())}")
        sections: dict[str, list[Any]] = {"Arguments": [], _GENERAL: []}
        for each in parameters:
            heading = getattr(each, "rich_help_panel", None) or _GENERAL
            sections.setdefault("Arguments" if each in arguments else heading, []).append(each)
        hints = get_type_hints(self.callback)
        for heading, listed in sections.items():
            if rows := [_row(each, _choices(hints.get(each.name))) for each in listed]:
                blocks.append(_listing(heading, rows))
        formatter.write("\n\n".join(blocks))


class Program(TyperGroup):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        jobs: dict[str, list[tuple[str, str]]] = {}
        for name, command in self.commands.items():
            summary = inspect.cleandoc(command.help or "").split("\n\n")[0].partition(_EXAMPLE)[0]
            jobs.setdefault(str(getattr(command, "rich_help_panel", "")), []).append(
                (name, summary)
            )
        blocks = [f"Usage: {ctx.command_path} COMMAND [OPTIONS]", _filled(self.help or "")]
        for job, commands in jobs.items():
            heading, _, example = job.partition(_EXAMPLE)
            listed = _listing(heading.strip(" ."), commands, max(map(len, self.commands)))
            blocks.append(f"{listed}\n  $ {example.strip()}" if example else listed)
        blocks += [_listing(_GENERAL, map(_row, self.get_params(ctx))), _filled(self.epilog or "")]
        formatter.write("\n\n".join(blocks))


def _in_usage(argument: Any) -> str:
    return _placeholder(argument) if argument.required else f"[{_placeholder(argument)}]"


def _placeholder(parameter: Any) -> str:
    return str(parameter.metavar or parameter.name.upper())


def _choices(hint: object) -> list[str]:
    if get_origin(hint) is Literal:
        return list(get_args(hint))
    return [choice for inner in get_args(hint) for choice in _choices(inner)]


def _row(parameter: Any, choices: Sequence[str] = ()) -> tuple[str, str]:
    about = [parameter.help or ""]
    if not parameter.opts[0].startswith("-"):
        return _placeholder(parameter), about[0]
    names = ", ".join(sorted(parameter.opts, key=len))
    if parameter.is_flag:
        return names, about[0]
    if choices:
        about.append(f"One of: {', '.join(choices)}.")
    if parameter.required:
        about.append("Required.")
    elif parameter.default not in (None, "", ()):
        about.append(f"Default: {parameter.default}.")
    return f"{names} {'CHOICE' if choices else _placeholder(parameter)}", " ".join(about)


def _listing(heading: str, rows: Iterable[tuple[str, str]], term_width: int = 0) -> str:
    listed = list(rows)
    fitting = [len(term) for term, _ in listed if len(term) <= _WIDEST_TERM]
    return "\n".join([f"{heading}:", *_lines(listed, max([term_width, *fitting]))])


def _lines(rows: list[tuple[str, str]], term_width: int) -> Iterator[str]:
    margin = " " * (term_width + 4)
    for term, about in rows:
        if len(term) > term_width:
            yield f"  {term}"
            yield _filled(about, margin, margin)
        else:
            yield _filled(about, f"  {term:{term_width}}  ", margin)


def _filled(text: str, first: str = "", rest: str = "") -> str:
    width = min(max(shutil.get_terminal_size().columns, 60), _WIDEST)
    words = " ".join(text.split())
    wrapped = textwrap.fill(
        words, width, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False
    )
    return wrapped or first.rstrip()
