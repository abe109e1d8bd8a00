"""Find the rounds in JSON at any depth, and lay them out as a grid or as lines."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import compress
from typing import Any, NamedTuple

import polars as pl

from advisor.records.containers import json_values as values
from advisor.records.containers.grid import Content, Grid
from advisor.records.containers.json_paths import (
    NAMED_WINNER,
    fields_in,
    is_named,
    mark_named,
    with_names,
)
from advisor.records.containers.json_values import Cells, cell_text, tokens_or_letters
from advisor.records.headings import role_of
from advisor.records.limits import check_shape
from advisor.records.lines import TextLine
from advisor.records.notes import AmbiguousFileError, Notes, left_out
from advisor.records.options import ReadOptions
from advisor.records.schema import SIDES
from advisor.records.survey import Field, winner_offers
from advisor.records.vocabulary import is_cards, is_winner, name_key
from advisor.results import Caution
from advisor.text import counted, quoted

_NO_RESULT = {None, "shoe", "table", "round", "counter", "time", "burn", "wager", "tie_mark"}
_NO_RESULT |= {"decks", "cards_left", "pair", "player_pair", "banker_pair"}
_MAX_DROPPED = 20  # winners in bare lists beside the rounds
_SHORTEST_SHOE = 3  # shorter lists are more likely the bets on a round
_WINNER_OF_A_TIP = re.compile(r"(?i)(?!.*(?:bet|wager)).*\.(?:winner|result|outcome)'")
_ROUNDS_SURVEYED = 20


@dataclass(frozen=True)
class _Place:
    """Where a value is in the document, with the ids that the enclosing objects give it."""

    line: int = 1
    key: str = ""
    ids: Cells = field(default_factory=dict)  # by role: shoe, table and bettor
    name: str | None = None  # a plain id or a key, which may be a shoe's or a whole night's

    def cells(self) -> Cells:
        """The ids as cells. A name counts as a table, since each list under it is its own shoe."""
        table = " ".join(filter(None, (self.ids.get("table"), self.name)))
        return self.ids | ({"table": table} if table and "shoe" not in self.ids else {})


class _Row(NamedTuple):
    cells: Cells
    line: int
    group: int  # which list it is in
    key: str  # the name of that list
    is_event: bool
    is_further_stake: bool = False  # on the round of the row before


def read_json(raw: bytes, options: ReadOptions) -> Content:
    """A grid of rounds or, if there are none, each run of winners or cards as a block of text."""
    documents, line_of = values.parse_json(raw)
    if holders := mark_named(documents, options):
        options.applied.add("column")
    for in_bets in (False, True):  # a log of bets may have nothing but its list of them
        search = _Search(line_of, options, holders, in_bets)
        search.visit_list(documents, _Place())
        if search.found or not search.passed_over:
            break
    notes: Notes = ["JSON."]
    if aside := [quoted(key) for key in search.passed_over][:8]:
        notes.append(f"Not searched for rounds: {', '.join(aside)}.")
    decks = next(iter(search.decks)) if len(search.decks) == 1 else None
    content = Content(notes=notes, decks=decks, paths=partial(fields_in, documents, options))
    if search.rounds:
        _refuse_doubtful(search, content)
        notes += left_out("bare list", [line.number for _, line in search.lines])
        notes += _unread_lists(fields_in(search.unread, options))
        rows = _without_copies(_of_one_kind(search.rows, notes), notes)
        return replace(content, grid=_grid_of(rows, options))
    runs = [(key, line.number, tokens_or_letters(line.text)) for key, line in search.lines]
    kept = (search.lines[at][1] for at in _originals(runs, notes))
    lines = [item for line in kept for item in (line, TextLine(line.number, ""))]
    return replace(content, lines=lambda: lines)


def _refuse_doubtful(search: "_Search", content: Content) -> None:
    """Ask, if the objects that were taken for rounds may well be something else."""
    rounds, lists = search.rounds, len({row.group for row in search.rows})
    is_unheaded = not {"winner", *SIDES, "p1"} & {role_of(str(key)) for key in search.rows[0].cells}
    are_few = is_unheaded and rounds < _SHORTEST_SHOE * lists > _SHORTEST_SHOE
    if search.holders or not (search.lines or rounds == 1 or are_few or search.in_bets):
        return
    fields = [path for path in content.fields() if path.has_winners]
    offers, most = winner_offers(fields), 2 if rounds == 1 else max(2 * rounds, _MAX_DROPPED)
    for listed in (path for path in fields if not path.is_forecast):
        runs = (text for text in listed.values.elements() if not is_winner(text))
        winners = listed.values.total() + sum(len(tokens_or_letters(run)) - 1 for run in runs)
        if winners > most:
            cause = f"it has {counted(rounds, 'round')} as objects, and {winners:,} winners in"
            raise AmbiguousFileError(f"{cause} {listed.title}.", offers, "Keep only one kind.")
    if are_few and offers[1:]:
        raise AmbiguousFileError("more than one of its paths could hold the winners.", offers)
    if search.in_bets and len(fields) == 1 and _WINNER_OF_A_TIP.fullmatch(fields[0].title):
        offer = fields[0].offer("winner", "if it is the winner")
        raise AmbiguousFileError(f"{fields[0].title} may hold tips, not results.", [offer])


def _unread_lists(fields: list[Field]) -> Iterator[Caution]:
    """A caution if lists inside the rounds seem to hold cards or bets, under unknown keys."""
    if any(all(is_winner(text) or is_cards(text, 1, 1) for text in f.values) for f in fields):
        yield Caution(
            f"Lists inside the rounds are not read: {', '.join(map(str, fields[:8]))}. Name cards "
            "with --column player=PATH,banker=PATH, and stakes with --column bet=PATH,stake=PATH."
        )


def _grid_of(rows: list[_Row], options: ReadOptions) -> Grid:
    names = list(dict.fromkeys(name for row in rows for name in row.cells))
    names.sort(key=lambda name: name if isinstance(name, int) else -1)
    check_shape(len(rows), len(names))
    cells = {
        f"c{at}": pl.Series([row.cells.get(name) for row in rows], dtype=pl.Categorical)
        for at, name in enumerate(names)
    }
    places = {
        "line": pl.Series([row.line for row in rows], dtype=pl.Int32),
        "group": pl.Series([row.group for row in rows]),
        "event": pl.Series([row.is_event for row in rows]),
        "further_stake": pl.Series([row.is_further_stake for row in rows]),
    }
    texts = [(cell_text(name) or "") if isinstance(name, str) else "" for name in names]
    return Grid(with_names(texts, options), pl.DataFrame(cells | places))


def _without_copies(rows: list[_Row], notes: Notes) -> list[_Row]:
    if len({row.key for row in rows}) < 2:
        return rows
    lists: dict[int, tuple[str, int, list[str]]] = {}
    for row in rows:
        own = [cell for cell in row.cells.items() if cell[0] not in ("shoe", "table", "bettor")]
        lists.setdefault(row.group, (row.key, row.line, []))[2].append(str(own))
    groups = list(lists)
    kept = {groups[at] for at in _originals(list(lists.values()), notes)}
    return [row for row in rows if row.group in kept]


def _of_one_kind(rows: list[_Row], notes: Notes) -> list[_Row]:
    """Leave out lists of another name and shape than the largest, such as a tally of winners."""
    sizes: defaultdict[str, int] = defaultdict(int)
    names: defaultdict[str, set[str | int]] = defaultdict(set)
    for row in rows:
        if not row.is_event:
            sizes[row.key] += 1
            names[row.key].update(row.cells)
    main = names[max(sizes, key=sizes.__getitem__)]
    odd = {key for key, own in names.items() if len(own & main) * 2 <= len(own | main)}
    notes += left_out("unlike object", [row.line for row in rows if row.key in odd])
    return [row for row in rows if row.key not in odd]


@dataclass
class _Search:
    """Walks a document. A list item is a round, a container to search, or else an event."""

    line_of: dict[int, int]
    options: ReadOptions
    holders: set[int]  # of the named winners. If there are any, nothing else is searched
    in_bets: bool
    decks: set[int] = field(default_factory=set)
    rows: list[_Row] = field(default_factory=list)
    lines: list[tuple[str, TextLine]] = field(default_factory=list)  # each with its key
    passed_over: dict[str, None] = field(default_factory=dict)  # keys, in the order met
    unread: list[Any] = field(default_factory=list)  # lists of objects in the first rounds
    rounds: int = 0
    groups: int = 0

    @property
    def found(self) -> int:
        return self.rounds + len(self.lines)

    def visit(self, node: Any, place: _Place) -> None:
        place = replace(place, line=self.line_of.get(id(node), place.line))
        if isinstance(node, dict):
            self._visit_object(node, place)
        elif texts := values.as_sequence(node, place.key, self.options.word_codes):
            name = place.ids.get("shoe", place.name)
            self.lines += [(place.key, TextLine(place.line, text, name)) for text in texts]
        elif isinstance(node, list) and not (
            place.key and (values.is_hand(node) or values.is_pair(node))
        ):
            self.visit_list(node, place)

    def visit_list(self, items: list[Any], place: _Place) -> None:
        lines = [self.line_of.get(id(item), place.line) for item in items]
        if (objects := values.under_header(items, self.options.headings)) is not None:
            items, lines = objects, lines[1:]
        self.groups += 1
        group, rounds_before, rows_before = self.groups, self.rounds, len(self.rows)
        inherited = place.cells()
        # Where the other lists are rounds, treat this one as a faulty round.
        are_rounds = sum(map(values.is_round_as_list, items[:200])) * 2 > len(items[:200])
        are_windows = not self.holders and all(map(values.is_window, items[:200]))
        for item, line in zip(items, lines, strict=True):
            rest, stakes = values.split_stakes(item)
            cells = values.cells_of_object(rest) if isinstance(item, dict) else None
            is_round = cells is not None and (are_windows or values.states_result(cells, item))
            if self.holders and sum(NAMED_WINNER in str(name) for name in cells or ()) != 1:
                is_round = False
            if are_rounds and isinstance(item, list):
                cells, is_round = values.cells_of_list(item), True
            if not is_round:
                before = self.found
                self.visit(item, replace(place, line=line))
                if self.found > before:
                    continue
                is_round = cells is not None and self._names_result(cells)
            if cells is None:
                cells = {"event": cell_text(item)}
            if inherited:
                own = {role_of(name) for name in cells if isinstance(name, str)}
                cells = {role: id_ for role, id_ in inherited.items() if role not in own} | cells
            row = _Row(cells, line, group, place.key, not is_round)
            staked = [self._row_of_stake(row, stake, at) for at, stake in enumerate(stakes)]
            self.rows += staked if staked and is_round else [row]
            self.rounds += is_round
            if is_round and self.rounds < _ROUNDS_SURVEYED and isinstance(rest, dict):
                self.unread.append(values.unread_lists(rest))
        if self.rounds == rounds_before:
            del self.rows[rows_before:]

    def _row_of_stake(self, row: _Row, stake: dict[str, Any], at: int) -> _Row:
        own = values.cells_of_object(stake).items()
        cells = row.cells | {name if is_named(name) else f"bet {name}": text for name, text in own}
        line = self.line_of.get(id(stake), row.line)
        return row._replace(cells=cells, line=line, is_further_stake=at > 0)

    def _visit_object(self, node: dict[str, Any], place: _Place) -> None:
        self.decks |= values.decks_in(node)
        ids = values.ids_in(node)
        name = ids.pop("counter", place.name)
        place = replace(place, ids=place.ids | ids, name=name)
        rows_before, rounds_before = len(self.rows), self.rounds
        ordered = values.in_order(node)
        if (rows := values.as_rows(node)) is not None:
            self.visit_list(rows, place)
        elif values.are_keyed_rounds(node):
            self.visit(list(ordered.values()), place)
        else:
            keys, aside = values.keys_to_search(ordered, in_bets=self.in_bets)
            if self.holders:
                leads = (key == NAMED_WINNER or id(node[key]) in self.holders for key in ordered)
                keys, aside = list(compress(ordered, leads)), []
            self.passed_over |= dict.fromkeys(aside)
            for key in keys:
                name = cell_text(key) if any(map(str.isdigit, key)) else place.name
                self.visit(node[key], replace(place, key=key, name=name))
        burn = next((key for key in node if role_of(key) == "burn"), None)
        if burn and node[burn] is not None and self.rounds > rounds_before:
            first = self.rows[rows_before].cells
            if not any(isinstance(name, str) and role_of(name) == "burn" for name in first):
                first[burn if is_named(burn) else "burn"] = cell_text(node[burn])

    def _names_result(self, cells: Cells) -> bool:
        """Whether an object has a key for a result, even if the value is invalid."""
        return any(
            isinstance(name, int)  # one of a pair of hands
            or role_of(name) not in _NO_RESULT
            or name_key(name) in self.options.headings
            or (is_named(name) and role_of(name) in (None, "wager"))
            or is_winner(text, self.options.word_codes)
            or (text is not None and " " in text and is_cards(text, 2, 6))
            for name, text in cells.items()
        )


# --- Lists that repeat others, as when a program saves the current shoe beside all its shoes

# The chance that two rounds have the same winner.
_ALIKE_BY_CHANCE = 0.42
_SHORTEST_COPY = 3
_MAX_LISTS_COMPARED = 20


def _originals(lists: Sequence[tuple[str, int, Sequence[str]]], notes: Notes) -> list[int]:
    """The indices of the lists but those that repeat all, the start or the end of another key's.

    `lists` holds each key with its line and rounds. Keys that differ only in a number count as one.
    """
    keys = [re.sub(r"\d+", "", key) for key, _, _ in lists]
    uses = Counter(keys)
    # Of two equal lists, keep the one whose key is used more often, or else the later one.
    suspects = sorted(range(len(lists)), key=lambda at: uses[keys[at]])[:_MAX_LISTS_COMPARED]
    copies: set[int] = set()
    for at in suspects:
        own = lists[at][2]
        rivals = (rival for rival, key in enumerate(keys) if key != keys[at])
        others = [lists[rival][2] for rival in rivals if rival not in copies]
        is_long = 2 * len(others) * _ALIKE_BY_CHANCE ** len(own) < 0.05
        ends = [end for other in others for end in (other[: len(own)], other[-len(own) :])]
        if len(own) >= _SHORTEST_COPY and own in (ends if is_long else others):
            copies.add(at)
    notes += left_out("repeated list", [lists[at][1] for at in sorted(copies)])
    return [at for at in range(len(lists)) if at not in copies]
