"""`run_study`: whether a bet, or a whole table, can be beaten."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Unpack

from advisor import reports
from advisor.errors import UsageError
from advisor.execution.sources import Sample
from advisor.execution.workers import open_workers
from advisor.game.counts import make_count
from advisor.game.table import Table
from advisor.jobs.base import Progress, checked_progress, provenance
from advisor.jobs.shoes import Shoes, SimulatedShoes, sample_of, simulate_shoes
from advisor.jobs.study.changes import parse_action
from advisor.jobs.study.measuring import StudyRequest
from advisor.jobs.study.one_bet import study_bet
from advisor.jobs.study.options import StudyKeywords
from advisor.jobs.study.result import BetStudy, TableStudy
from advisor.jobs.study.whole_table import study_table
from advisor.options import TableKeywords, shoe_count
from advisor.settings import Settings, parsed, picked, setting
from advisor.tables.load import catalogue, choose_table
from advisor.text import counted


def run_study(
    *subject: str | Shoes | None,
    bet: str | None = None,
    progress: Progress | None = None,
    **options: Unpack[StudyKeywords],
) -> BetStudy | TableStudy:
    """Study one bet, or with none the whole table, on shoes dealt for the purpose.

    `run_study("dragon7", table="ez", shoes=5000, seed=1)` is the same as
    `run_study(simulate_shoes(5000, seed=1, table="ez"), "dragon7")`. Other keywords are the
    command's options. Ctrl-C gives the result so far, marked `interrupted`.
    """
    bet, shoes = _bet_and_shoes(subject, bet, options.get("shoes"))
    settings = Settings(StudyKeywords, {**options, "shoes": shoes})
    sample = _sample(bet, settings)
    table, source = sample.table, sample.source
    request = _request(table, bet, settings)
    request.check_clock(source.rounds_a_shoe(table))
    work = len(source) * (1 if bet else len(table.bets))
    with open_workers(settings["workers"], settings["scheduler"], work) as workers:
        result = (study_bet if bet else study_table)(
            request, source, workers, checked_progress(progress)
        )
    ran = provenance(table, source.seed, {"Data": counted(result.shoes, "simulated shoe")})
    return replace(result, notes=tuple(_notes(table, bet, settings)), provenance=ran)


def parse_shoes(given: object) -> int | SimulatedShoes:
    if not isinstance(given, SimulatedShoes) and not re.fullmatch(r"[-+\d\s._]*", str(given)):
        raise UsageError(
            "a study deals its own shoes to the very end, so give a number or the result of "
            'simulate_shoes. For recorded shoes, backtest the strategy "positive-ev".'
        )
    return given if isinstance(given, SimulatedShoes) else shoe_count(given)


def _bet_and_shoes(
    subject: Sequence[object], bet: object, shoes: object
) -> tuple[str | None, object]:
    for argument in subject:
        if isinstance(argument, str) and bet is None:
            bet = argument
        elif not isinstance(argument, str) and shoes is None:
            shoes = argument
        elif argument is not None:
            raise UsageError("Give run_study one bet and one set of shoes, each once.")
    if bet is not None and not (isinstance(bet, str) and bet.strip()):
        raise UsageError(f'Name one bet by its id, as in "dragon7", or none; not {bet!r:.40}.')
    return bet.strip().lower() if bet else None, shoes


def _sample(bet: str | None, settings: Settings) -> Sample:
    shoes, seed, terms = settings["shoes"], settings["seed"], picked(settings.given, TableKeywords)
    if not isinstance(shoes, SimulatedShoes):
        shoes, seed = simulate_shoes(shoes, seed=seed), None
    is_table_named = "table" in terms or "table" in shoes.chosen
    if not is_table_named and bet in catalogue() and bet not in choose_table({}).bets:
        terms["table"] = "all"  # a bet from the catalogue needs no table named
    return sample_of(shoes, {**terms, "seed": seed})


def _request(table: Table, bet: str | None, settings: Settings) -> StudyRequest:
    _refuse_misplaced(settings.given, bet)
    tags, trigger, kind, count = settings["tags"], settings["trigger"], settings["count"], None
    if trigger is not None or "ramp" in settings:
        count = parsed("ramp", partial(make_count, tags, trigger, kind), settings["ramp"])
    action = settings["action"]
    return StudyRequest(
        table=table,
        bet=bet and table.bet(bet).id,
        count=count,
        tags=tags,
        count_kind=kind,
        level=settings["level"],
        stake=settings["stake"],
        main_stake=settings["main_stake"],
        seats=settings["seats"],
        rounds_per_hour=settings["rounds_per_hour"],
        shuffle_minutes=settings["shuffle_minutes"],
        worth=settings["worth"],
        worth_per_hour=settings["worth_per_hour"],
        action=() if action is None else parsed("action", partial(parse_action, table), action),
        attacked=float(settings["attacked"]),
    )


def _refuse_misplaced(given: Mapping[str, object], bet: str | None) -> None:
    for name in given:
        if bet is None and name in ("trigger", "ramp", "stake", "main_stake"):
            raise UsageError(f"{setting(name)} goes with one bet. Name it.")
        if bet is not None and name in ("action", "attacked"):
            raise UsageError(f"{setting(name)} goes with the study of a whole table. Name no bet.")
        if name in ("trigger", "ramp") and "tags" not in given:
            raise UsageError(
                f"{setting(name)} goes with {setting('tags')}. Give both, or neither to derive a "
                "count."
            )
    if "attacked" in given and "action" not in given:
        raise UsageError(
            f"{setting('attacked')} weighs an attack against the ordinary action. Give that too, "
            f"as in {setting('action', {'banker': 500})}."
        )
    if "worth" in given and "worth_per_hour" in given:
        raise UsageError(f"Give {setting('worth')} or {setting('worth_per_hour')}, not both.")


def _notes(table: Table, bet: str | None, settings: Settings) -> Iterator[str]:
    if "rebate" in settings or "rebate_on" in settings:
        yield from reports.backtest.rebate_notes(table)
    if bet is None and "worth" in settings:
        yield reports.study.WORTH_IS_FOR_ONE_BET
