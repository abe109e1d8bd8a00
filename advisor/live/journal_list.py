"""Past journals, each summed up."""

from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from advisor.errors import AdvisorError
from advisor.live.journals import JournalList, JournalSummary
from advisor.live.own_bets import OwnBets
from advisor.records.journal import MAX_BYTES, is_journal, replay
from advisor.records.journal_folder import journal_folder, known_journals, noted_as_latest


def list_journals() -> JournalList:
    latest = noted_as_latest()
    found = [
        summary for path in known_journals() if (summary := _summary(path, latest=path == latest))
    ]
    found.sort(
        key=lambda journal: (datetime.fromisoformat(journal.date), journal.latest), reverse=True
    )
    return JournalList(folder=str(journal_folder()), journals=tuple(found))


def _summary(path: Path, *, latest: bool) -> JournalSummary | None:
    """Summarise a journal. Return None if the file is not a journal, or is empty."""
    changed = datetime.now(UTC)
    try:
        changed = datetime.fromtimestamp(path.stat().st_mtime, UTC)
        with path.open("rb") as file:
            raw = file.read(MAX_BYTES + 1)
        found = replay(raw, str(path)) if is_journal(raw) else None
    except (AdvisorError, OSError) as error:
        return JournalSummary(path=str(path), date=_local(changed), latest=latest, error=str(error))
    if not (found and found.has_entries):
        return None
    position = found.tracker.position
    own = OwnBets(position.table).totals(position)
    return JournalSummary(
        path=str(path),
        date=_local(found.first_entered or changed),
        latest=latest,
        table=position.table.name,
        practice=found.is_practice,
        shoes=sum(1 for shoe in position.shoes if shoe.rounds),
        rounds=len(position.all_rounds),
        bets=own.bets,
        wagered=own.wagered / 100,
        profit=own.profit / 100,
        expected_profit=own.expected_profit / 100,
    )


def _local(moment: datetime) -> str:
    with suppress(ValueError, OverflowError, OSError):  # a year at either end of the calendar
        moment = moment.astimezone()
    return moment.isoformat(timespec="seconds")
