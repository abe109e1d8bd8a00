"""`baccarat strategies`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from advisor.cli import output
from advisor.cli.options import Json, TableOptions, option, with_groups
from advisor.errors import UsageError

if TYPE_CHECKING:
    from advisor.strategy.library import Explanation, StrategyList

_HOW_TO_USE = """Run one by name, with any changes:
  --strategy martingale:bet=follow     --strategy guetting:bet=player,stop_win=10
Give any pick any size:
  --strategy count:size=paroli         --strategy pattern-table:size=1-2-4
A ladder, a template or patterns need no file:
  --strategy 1-2-4:repeat=BBPP         --strategy flat:after=BBB-P/PPP-B
Start a system file of your own, edit it, and have it said back:
  baccarat strategies against-three --copy mine.toml
  baccarat strategies mine.toml
Or write Python, used as --strategy mine.py:streak=4
  def strategy(view, streak=3):
      if view.results[-streak:] == ["banker"] * streak:
          return {"player": view.unit}"""


@with_groups
def strategies(
    strategy: Annotated[
        str | None,
        typer.Argument(
            metavar="[FILE|SPEC]", help="A system file, name or spec to say back in plain English."
        ),
    ] = None,
    *,
    copy: Annotated[
        Path | None, option(metavar="FILE", help="Write it as a new .toml system file, to edit.")
    ] = None,
    as_json: Json = False,
    terms: TableOptions,
) -> None:
    """List the strategies and the library of systems, or say one back in plain English.

    For example: baccarat strategies guetting --copy mine.toml
    """
    from advisor.strategy.library import copy_strategy, explain_strategy, list_strategies

    if strategy is None:
        if copy:
            raise UsageError(
                f"Name what to copy, as in: baccarat strategies guetting --copy {copy}"
            )
        listed = list_strategies()
        return output.print_json(listed.to_json()) if as_json else _show_list(listed)
    table = terms.keywords()
    explanation = explain_strategy(strategy, **table)
    if copy:
        output.warn(
            f"Wrote {copy_strategy(strategy, copy, **table)}. Run it with --strategy {copy}"
        )
    return output.print_json(explanation.to_json()) if as_json else _show_one(explanation)


def _show_list(listed: "StrategyList") -> None:
    built_in = output.grid("Strategy", "What it does", "Parameters", left=3)
    library = output.grid("System", "What it does", left=2)
    built_in.columns[0].no_wrap = library.columns[0].no_wrap = True
    for name, each in listed.strategies.items():
        if each.file:
            library.add_row(name, each.summary)
        else:
            defaults = " ".join(_with_default(*pair) for pair in each.parameters.items())
            built_in.add_row(name, each.summary, defaults)
    meanings = output.grid("Parameter", "Meaning", left=2)
    for pair in listed.parameters.items():
        meanings.add_row(*pair)
    output.console().print(built_in, "", meanings, "", library, "")
    output.say(_HOW_TO_USE)


def _with_default(key: str, default: object) -> str:
    if default is None:
        return key
    return f"{key}={'-'.join(map(str, default)) if isinstance(default, tuple) else default}"


def _show_one(explanation: "Explanation") -> None:
    from reports.strategy_words import explained

    output.say(explanation.name, "bold")
    if explanation.description:
        output.say(explanation.description, "dim")
    for heading, sentences in explained(explanation).items():
        output.say(f"\n{heading}", "bold")
        for sentence in sentences:
            output.say(sentence)
    for note in explanation.notes:
        output.say(f"\nWarning: {note}", "yellow")
