"""Shoes as items, and screens as text."""

import asyncio

from textual import events

from advisor import load_table
from advisor.game.tracker import Tracker
from advisor.live.app import Frame, TableApp
from advisor.live.live_screen import LiveScreen
from advisor.live.outlook import Adviser
from advisor.live.scorekeeper import Scorekeeper
from advisor.live.session import follow
from advisor.records.dealer import deal

STANDARD = load_table()
ONE_DECK = load_table(decks=1)
# Whole rounds that leave one deck with tens, 5s, 6s and 7s only, and the tie positive.
TO_A_POSITIVE_TIE = "4444" + "3333" + "9128" * 4


def dealt_rounds(table, seed, shoe=0):
    rounds = deal(table, seed, shoe, 1)
    return [[str(card) for card in rounds.hands(row).dealt] for row in range(len(rounds))]


def adviser_of(table, **settings):
    return Adviser(table, follow(table, settings), {}, "screen")


def live_screen(table=STANDARD, bell=False, **settings):
    adviser = adviser_of(table, **settings)
    return LiveScreen(Scorekeeper(Tracker(table), adviser=adviser), adviser, bell=bell)


def shown(screen, *keys, size=(80, 24)):
    """The screen after these keys: each argument is a run of characters, or a list of names."""
    for run in keys:
        for key in run:
            screen.press("space" if key == " " else key)
    frame = Frame(*size)
    screen.draw(frame)
    return "\n".join(line.plain for line in frame.lines())


def in_textual(screen, script, size=(80, 24)):
    async def run():
        app = TableApp(screen)
        async with app.run_test(size=size) as pilot:
            await script(app, pilot)

    asyncio.run(run())


def painted(app):
    return "\n".join(app.canvas.render_line(y).text for y in range(app.size.height))


def key_event(key):
    return events.Key(key, key if len(key) == 1 else None)
