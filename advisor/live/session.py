"""Setting up a live or practice table: its journal, its adviser and what they follow."""

from dataclasses import replace
from pathlib import Path

from advisor.errors import AdvisorError, UsageError
from advisor.game.table import Table
from advisor.game.tracker import Tracker
from advisor.ledger.bettor import Staking
from advisor.live.accounts import StrategyFollower
from advisor.live.journals import (
    COUNT,
    NAME,
    JournalWriter,
    SavedSettings,
    merge_settings,
    settings_to_save,
)
from advisor.live.outlook import FollowedPlay, KeptCount
from advisor.live.scorekeeper import EntryMode, Scorekeeper, mode_setting
from advisor.live.wording import NO_CARD_MATTERS
from advisor.records.journal import latest_journal_path, new_journal_path
from advisor.settings import setting
from advisor.strategy.protocol import Strategy
from advisor.strategy.specs import parse_spec
from advisor.text import printable


def follow(
    table: Table, settings: SavedSettings, *, allow_python: bool = True, needs_count: bool = False
) -> FollowedPlay:
    if needs_count and table.reshuffles:
        raise UsageError(f"{NO_CARD_MATTERS} Drill at a table that deals from a shoe.")
    staking = Staking.of(settings)
    strategy = None
    if "strategy" in settings:
        strategy = parse_spec(settings["strategy"], table, allow_python=allow_python)
        strategy = replace(strategy, spec=printable(settings.get(NAME, strategy.spec)))
    kept = strategy.pick.kept_count if strategy else None
    count_settings = {key: settings[key] for key in COUNT if key in settings}
    if count_settings or (needs_count and not kept):
        kept = _count_strategy(table, count_settings).pick.kept_count
    follower = StrategyFollower(strategy, table, staking) if strategy else None
    remarks = " ".join(map(str, strategy.notes)) if strategy else ""
    return FollowedPlay(settings, staking, follower, KeptCount(*kept) if kept else None, remarks)


def _count_strategy(table: Table, settings: SavedSettings) -> Strategy:
    """The count that the strategy of that name would keep, with its defaults."""
    texts = {key.removeprefix("count_"): text for key, text in settings.items()}
    try:
        return parse_spec("count", table, texts)
    except UsageError as error:
        options = ", ".join(map(setting, settings)) or setting("drill")
        raise UsageError(f"{options}: {error.__context__ or error}") from None


def follow_again(
    table: Table, saved: SavedSettings, given: SavedSettings
) -> tuple[FollowedPlay, str]:
    """Follow a journal's saved settings. Also return a note if some had to be left out.

    A journal may come from anyone, so a strategy named only there is never run as Python.
    """
    settings = merge_settings(saved, given)
    attempts, problem = [settings], ""
    if "strategy" in settings and "strategy" not in given:
        attempts.append({key: text for key, text in settings.items() if key != "strategy"})
    for attempt in attempts:
        try:
            return follow(table, attempt, allow_python="strategy" in given), problem
        except AdvisorError as error:
            problem = f"Not brought back: {error}"
    # If the fault is in what was given, it is raised here.
    return follow(table, merge_settings({}, given)), problem


def open_journal(record: Path | None, *, resume: bool, always: bool) -> JournalWriter | None:
    if record and resume and not record.exists():
        raise UsageError(f"{record}: there is no such journal to resume. Check the path.")
    if resume and not record:
        record = latest_journal_path(f"Name one with {setting('record', 'FILE')}, or start afresh.")
    if record:
        return JournalWriter(record)
    return JournalWriter(new_journal_path(), keep_empty=False) if always else None


def scorekeeper(
    table: Table, journal: JournalWriter | None, mode: EntryMode, settings: SavedSettings
) -> Scorekeeper:
    """A scorekeeper that continues the journal, or begins it."""
    if journal is None:
        return Scorekeeper(Tracker(table), None, mode)
    if journal.found is None:
        journal.begin(table)
    journal.set_aside_torn_end()
    journal.save_settings(settings_to_save(settings) | mode_setting(mode))
    return Scorekeeper(journal.found.tracker if journal.found else Tracker(table), journal, mode)


def entry_mode(saved: SavedSettings, *, any_order: bool, winners_only: bool | None) -> EntryMode:
    if any_order and winners_only:
        raise UsageError(f"Choose one of {setting('any_order')} and {setting('winners_only')}.")
    if any_order:
        return "any order"
    if winners_only is None:
        winners_only = saved.get("mode") == "winners only"
    return "winners only" if winners_only else "dealing order"


def resumed_note(journal: JournalWriter, followed: FollowedPlay, given: SavedSettings) -> str:
    assert journal.found is not None
    position = journal.found.tracker.position
    note = f"Resumed {journal.path.name} at shoe {position.shoe_index + 1}, round {position.number}"
    if followed.follower and "strategy" not in given:
        note += f", with {followed.follower.name}"
    return f"{note}."


def practice_keeper(table: Table, journal: JournalWriter | None) -> Scorekeeper:
    if journal and journal.found:
        raise UsageError(
            f"{journal.path} is a journal already, and practice starts a new one. "
            f"Give {setting('record')} another file."
        )
    if journal:
        journal.begin(table, practice=True)
    return Scorekeeper(Tracker(table), journal)
