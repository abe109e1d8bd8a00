"""The outlines of the commands that list or describe: `strategies` and `journals`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from advisor.text import counted

from .outline import Answer, Outline, Rows, Section
from .wording import signed_money

if TYPE_CHECKING:
    from advisor.live.journals import JournalList, JournalSummary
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


def strategies_outline(found: StrategyList) -> Outline:
    built_in, library = [], []
    for name, strategy in found.strategies.items():
        if strategy.file:
            library.append((name, strategy.summary))
        else:
            defaults = " ".join(_with_default(*pair) for pair in strategy.parameters.items())
            built_in.append((name, strategy.summary, defaults))
    tables = (
        Rows(("Strategy", "What it does", "Parameters"), built_in, text_columns=3),
        Rows(("Parameter", "Meaning"), list(found.parameters.items()), text_columns=2),
        Rows(("System", "What it does"), library, text_columns=2),
    )
    sections = [Section("", table=table, main=True) for table in tables]
    return Outline(sections=[*sections, Section("", lines=[_HOW_TO_USE], main=True)])


def _with_default(key: str, default: object) -> str:
    if default is None:
        return key
    return f"{key}={'-'.join(map(str, default)) if isinstance(default, tuple) else default}"


def strategy_outline(strategy: Explanation) -> Outline:
    examples = [
        f"{run}: {_stakes(stakes, strategy)}"
        for run, stakes in (
            ("If every bet loses", strategy.stakes_if_losing),
            ("If every bet wins even money", strategy.stakes_if_winning),
        )
        if stakes
    ]
    sections = [
        Section("", lines=[strategy.description] if strategy.description else [], main=True),
        Section("What it bets", lines=strategy.pick, main=True),
        Section("How much", lines=[*strategy.stake, *examples], main=True),
        Section("Shoe by shoe", lines=strategy.shoe, main=True),
    ]
    warnings = [Answer(str(note), "Warning", tone="alarm") for note in strategy.notes]
    return Outline(strategy.name, answers=warnings, sections=sections)


def _stakes(stakes: Sequence[float], strategy: Explanation) -> str:
    listed = ", ".join(f"{stake:.12g}" if stake else "paper" for stake in stakes)
    return f"{listed}…" if len(stakes) == strategy.example_bets else f"{listed}, and it stops."


def journals_outline(found: JournalList) -> Outline:
    if not found.journals:
        none = f"There is no journal yet. `baccarat live` keeps them in {found.folder}."
        return Outline(answers=[Answer(none)])
    sections = [
        Section(
            "",
            lines=[
                f"{journal.date[:16].replace('T', ' ')}  {_described(journal)}",
                f"  {journal.error or _result(journal)}",
            ],
            command=f"  {journal.path}",
            main=True,
        )
        for journal in found.journals
    ]
    note = "Go on with one by `baccarat live --record FILE`, or judge it by `baccarat audit`."
    return Outline(notes=[note], sections=sections)


def _described(journal: JournalSummary) -> str:
    latest = "  (latest)" if journal.latest else ""
    if journal.error:
        return f"cannot be read{latest}"
    table = f"{journal.table}, practice" if journal.practice else journal.table
    return f"{table}  {counted(journal.shoes, 'shoe')}, {counted(journal.rounds, 'round')}{latest}"


def _result(journal: JournalSummary) -> str:
    if not journal.bets:
        return "No bets of your own."
    won, expected = signed_money(journal.profit), signed_money(round(journal.expected_profit, 2))
    return f"Result {won} on {counted(journal.bets, 'bet')}, expected {expected}."
