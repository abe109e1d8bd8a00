"""Six sound rounds in two shoes, and ways to write them down and read them back."""

import json
from pathlib import Path

import xlsxwriter

from advisor import load_table, read_shoes
from advisor.game.cards import CARDS, NO_CARD
from advisor.settings import spelt_as_options

# shoe, round, Player's cards, Banker's, their totals, the winner
ROUNDS = [
    (1, 1, ["9", "K"], ["K", "8"], 9, 8, "player"),
    (1, 2, ["2", "3", "K"], ["2", "2"], 5, 4, "player"),
    (1, 3, ["7", "Q"], ["A", "3", "5"], 7, 9, "banker"),
    (2, 1, ["A", "4", "6"], ["J", "6", "5"], 1, 1, "tie"),
    (2, 2, ["T", "3", "8"], ["Q", "3"], 1, 3, "banker"),
    (2, 3, ["4", "4"], ["5", "2"], 8, 7, "player"),
]
HANDS = [f"{' '.join(row[2])}/{' '.join(row[3])}" for row in ROUNDS]
TWO_SHOES = "PPB TBP"


def rows(template, header=None, *, none="", between=None, sep=" "):
    """A line a round. `between` stands between the shoes."""
    lines = [] if header is None else [header]
    for shoe, number, player, banker, player_total, banker_total, winner in ROUNDS:
        if between is not None and (shoe, number) == (2, 1):
            lines.append(between)
        dealt = [hand[at] for at in range(3) for hand in (player, banker) if at < len(hand)]
        fields = {
            "shoe": shoe,
            "round": number,
            "count": 3 * (shoe - 1) + number,
            "player": sep.join(player),
            "banker": sep.join(banker),
            "p": [*player, none],
            "b": [*banker, none],
            "dealt": sep.join(dealt),
            "pt": player_total,
            "bt": banker_total,
            "winner": winner,
            "w": winner[0].upper(),
            "code": ["player", "banker", "tie"].index(winner),
        }
        lines.append(template.format(**fields))
    return "\n".join(lines) + "\n"


OWN = rows("{shoe},{round},{player},{banker},{winner}", "shoe,round,player,banker,winner")


def by_shoe(make):
    """Two lists, of what `make(player, banker, winner)` gives for each round."""
    return [[make(r[2], r[3], r[6]) for r in ROUNDS if r[0] == shoe] for shoe in (1, 2)]


def write(content, name="shoes.txt"):
    if not isinstance(content, str | bytes):
        content = json.dumps(content, indent=1)
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def workbook(name="book.xlsx", hidden=(), **sheets):
    with xlsxwriter.Workbook(name, {"strings_to_numbers": True}) as book:
        for title, text in sheets.items():
            sheet = book.add_worksheet(title)
            for at, line in enumerate(text.splitlines()):
                sheet.write_row(at, 0, line.split(","))
            if title in hidden:
                sheet.hide()
    return name


def journal(*items, table="standard", name="night.jsonl"):
    header = {"format": "baccarat-advisor journal", "version": 2}
    lines = [header | {"table": load_table(table).document}, *({"entry": item} for item in items)]
    return write("".join(json.dumps(line) + "\n" for line in lines), name)


class Read:
    """What the product makes of some files."""

    def __init__(self, *files, **options):
        with spelt_as_options():
            self.shoes = read_shoes(files, **options)
        self.checked, self.problems = self.shoes.checked, list(self.shoes.problems)
        self.frame, self.names = self.checked.recording.frame, self.checked.recording.shoe_names
        by_file = (note for notes in self.shoes.read_as.values() for note in notes)
        self.notes = " ".join(map(str, [*by_file, *self.checked.notes]))
        self.faults = [(problem.kind, problem.line) for problem in self.problems]

    @property
    def winners(self):
        """A word a shoe and a letter a round."""
        shoes = [""] * len(self.names)
        for shoe, winner in zip(self.frame["shoe"], self.checked.winners, strict=True):
            shoes[shoe] += "BPT?"[winner]
        return " ".join(shoes)

    @property
    def hands(self):
        return [
            "/".join(" ".join(str(CARDS[c]) for c in hand if c != NO_CARD) for hand in hands)
            for hands in self.checked.cards.reshape(-1, 2, 3)
        ]


def read(content, **options):
    return Read(write(content), **options)
