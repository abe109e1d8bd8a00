"""Build the typer program from the commands and their jobs' declared options."""

from collections.abc import Callable, Sequence
from functools import wraps
from inspect import Parameter, Signature, signature
from pkgutil import resolve_name
from typing import Annotated, Any, get_args, is_typeddict

import typer
from typer.core import TyperCommand, TyperGroup

from advisor.cli import commands, output, playing
from advisor.settings import Option, declared, flag

# The commands, under their headings in the help.
_HEADINGS: dict[str, list[Any]] = {
    "Start here": [commands.demo],
    "Follow a shoe": [playing.live, commands.odds, playing.play, commands.journals, commands.shoe],
    "Test my system": [commands.backtest, commands.sweep, commands.strategies, commands.simulate],
    "Check a record": [commands.check, commands.patterns, commands.audit, commands.convert],
    "Judge a bet or a table": [commands.study, commands.rebate, commands.tables],
}
COMMANDS = tuple(command.__name__ for group in _HEADINGS.values() for command in group)


class _WithoutTypeNames:
    """typer's help would put `<bool>` beside a flag and `<list[str]>` beside an argument."""

    def get_params(self, context: Any) -> list[Any]:
        parameters: list[Any] = super().get_params(context)  # type: ignore[misc]
        for parameter in parameters:
            if getattr(parameter, "is_flag", True):
                parameter.display_type_rich = lambda ctx: None
        return parameters


class _Command(_WithoutTypeNames, TyperCommand): ...


class _Program(_WithoutTypeNames, TyperGroup): ...


def program(arguments: Sequence[str] = ()) -> typer.Typer:
    """The program, with only the command that the arguments name: each is slow to set up."""
    app = typer.Typer(
        cls=_Program,
        help="Exact baccarat odds from the cards still in the shoe, and honest backtests. "
        "Baccarat nearly always loses; this shows when it does not.",
        epilog="For a command's options and an example: baccarat COMMAND --help",
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_program_options)
    wanted = arguments[:1] if arguments and arguments[0] in COMMANDS else COMMANDS
    for heading, group in _HEADINGS.items():
        for command in group:
            if command.__name__ in wanted:
                app.command(cls=_Command, rich_help_panel=heading)(_with_options(command))
    return app


def _with_options(command: Callable[..., None]) -> Callable[..., None]:
    """The command as typer must see it, with a parameter for each option.

    A parameter whose type is a group of keywords receives those of them that were typed, as text.
    """
    parameters: list[Parameter] = []
    groups = {}
    for name, parameter in signature(command).parameters.items():
        hint = parameter.annotation
        if is_typeddict(hint):
            left_out = getattr(command, "left_out", ())
            groups[name] = {k: v for k, v in declared(hint).items() if k not in left_out}
            parameters += (_parameter(key, option) for key, option in groups[name].items())
        elif isinstance(option := get_args(hint)[-1], Option):
            parameters.append(_parameter(name, option).replace(default=parameter.default))
        else:
            parameters.append(parameter.replace(kind=Parameter.KEYWORD_ONLY))

    @wraps(command)
    def gathered(**typed: Any) -> None:
        for name, options in groups.items():
            values = {key: typed.pop(key) for key in options}
            typed[name] = {key: value for key, value in values.items() if value is not None}
            output.prepare(typed[name])
        command(**typed)

    gathered.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    gathered.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return gathered


def _parameter(name: str, option: Option) -> Parameter:
    about, metavar = [option.help], "CHOICE" if option.choices else option.metavar
    if option.choices:
        about.append(f"One of: {', '.join(option.choices)}.")
    about += ["Repeats."] if option.repeats else []
    about += [] if option.default is None else [f"Default: {option.default}."]
    declaration = typer.Option(
        *option.flags or [flag(name)],
        help=" ".join(about),
        metavar=metavar or None,
        rich_help_panel=option.panel,
        show_default=False,
        autocompletion=_completer(option),
    )
    kind = (list[str] if option.repeats else str) if metavar else bool
    hint = Annotated[kind | None, declaration]  # type: ignore[valid-type]
    return Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=hint)


def _completer(option: Option) -> Callable[[str], list[str]] | None:
    """What the shell offers for a value. With no offer it falls back to file names."""
    if not (option.choices or option.offers):
        return None

    def complete(incomplete: str) -> list[str]:
        offered = option.choices or resolve_name(option.offers)()
        return [word for word in offered if word.startswith(incomplete)]

    return complete


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"baccarat-advisor {version('baccarat-advisor')}")
        raise typer.Exit


def _program_options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass
