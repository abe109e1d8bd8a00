"""The outlines of the commands that list or describe: `strategies` and `journals`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import TYPE_CHECKING

from advisor.text import counted

from .outline import Answer, Outline, Rows, Section, lines_on_a_screen
from .wording import signed_money

if TYPE_CHECKING:
    from advisor.live.journals import JournalList, JournalSummary
    from advisor.strategy.library import Explanation, ListedStrategy, StrategyList

_FIRST_STEPS = """See what one does:   baccarat strategies guetting
Test it:             baccarat backtest --simulate 1000 --strategy guetting
Change it:           --strategy martingale:bet=follow,max_units=16
Start your own:      baccarat strategies against-three --copy mine.toml"""
_FURTHER_STEPS = """Give any pick any size:
  --strategy count:size=paroli         --strategy pattern-table:size=1-2-4
A ladder, a template or patterns need no file:
  --strategy 1-2-4:repeat=BBPP         --strategy flat:after=BBB-P/PPP-B
Or write Python, used as --strategy mine.py:streak=4
  def strategy(view, streak=3):
      if view.results[-streak:] == ["banker"] * streak:
          return {"player": view.unit}"""
_WHO_CAN_WIN = (
    "At the usual payouts only counting cards can give an edge. The others change how the losses "
    "arrive, not what each bet costs."
)
_ROOM = 20  # lines of one screen, less the blank ones and the pointer to the rest
_KINDS = {"size": "How much to stake", "system": "Whole systems", "cards": "Counting cards"}


def strategies_outline(found: StrategyList) -> Outline:
    listed = found.strategies.items()
    names = [
        (label, ", ".join(name for name, strategy in listed if strategy.kind == kind))
        for kind, label in _KINDS.items()
    ]
    each = [(name, _with_parameters(strategy)) for name, strategy in listed]
    meanings = list(found.parameters.items())
    sections = [
        Section("", table=Rows(("Kind", "Strategies"), names), main=True),
        Section("", lines=[_FIRST_STEPS], main=True),
        Section("", table=Rows(("Strategy", "What it does"), each)),
        Section("", table=Rows(("Parameter", "Meaning"), meanings)),
        Section("", lines=[_FURTHER_STEPS]),
    ]
    return Outline(answers=[Answer(_WHO_CAN_WIN)], sections=sections)


def _with_parameters(strategy: ListedStrategy) -> str:
    return strategy.summary + ("" if strategy.file else f"\nTakes {', '.join(strategy.parameters)}")


def strategy_outline(strategy: Explanation) -> Outline:
    examples = [
        f"{run}: {_stakes(stakes, strategy)}"
        for run, stakes in (
            ("If every bet loses", strategy.stakes_if_losing),
            ("If every bet wins even money", strategy.stakes_if_winning),
        )
        if stakes
    ]
    warnings = [Answer(str(note), "Warning", tone="alarm") for note in strategy.notes]
    lines = [*strategy.pick, "", *strategy.stake, *examples, *strategy.shoe]
    outline = Outline(strategy.name, strategy.description, warnings)
    room = _ROOM - sum(map(_height, [outline.heading, *(f"Warning: {n}" for n in strategy.notes)]))
    fitting = sum(height <= room for height in accumulate(map(_height, lines)))
    sections = [Section("", lines=lines[:fitting], main=True), Section("", lines=lines[fitting:])]
    return replace(outline, sections=sections)


def _height(text: str) -> int:
    return lines_on_a_screen(text) or 1  # an empty line takes room too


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
    unsettled = f"{counted(journal.not_settled, 'stake')} not settled."
    if not journal.bets:
        return unsettled if journal.not_settled else "No bets of your own."
    won, expected = signed_money(journal.profit), signed_money(round(journal.expected_profit, 2))
    result = f"Result {won} on {counted(journal.bets, 'bet')}, expected {expected}."
    return f"{result} {unsettled}" if journal.not_settled else result
