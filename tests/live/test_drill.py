import pytest

from advisor import load_table, price
from advisor.game.tracker import Tracker
from advisor.live.play_screen import PlayScreen
from advisor.live.practice import Drill, Practice
from advisor.live.scorekeeper import Scorekeeper
from advisor.live.session import follow
from tests.live.helpers import adviser_of, shown
from tests.shoes import table_of

EZ = load_table("ez")
WITH_MAIN = table_of(
    'extends = "ez"\n[bets.banker]\nminimum = 100\n[bets.player]\nminimum = 100\n'
    "[bets.dragon7]\nneeds_main_bet = true\nmaximum = 15"
)
TAGS = dict.fromkeys("4567", -1) | dict.fromkeys("89", 2)
RICH = "9 K K 8 " * 8  # a running count of 32, and a true count of 4.33


def drill_of(table, **settings):
    return Drill(follow(table, settings, needs_count=True).count, 10_00, seed=1)


def after(table, cards):
    keeper = Scorekeeper(Tracker(table))
    keeper.enter(*cards.split())
    return keeper.position


def test_someone_who_counts_every_card_on_the_screen_is_always_right():
    drill = drill_of(EZ)
    practice = Practice(Scorekeeper(Tracker(EZ)), 4, 1000_00)
    screen = PlayScreen(practice, adviser_of(EZ, count_bet="dragon7"), drill=drill)
    burn = shown(screen).split("Burn card: ")[1][0]
    running, unseen = TAGS.get(burn, 0), 415
    for _ in range(75):
        screen.press("d")
        cards = practice.settled.seen.hands.dealt
        running += sum(TAGS.get(str(card)[0], 0) for card in cards)
        unseen -= len(cards)
        if drill.asked:
            assert "Exact" not in shown(screen)
            decision = "y" if running * 52 / unseen >= 4 else "n"
            answer = [*str(running), "enter"] if drill.asked == "count" else decision
            assert "Right: running" in shown(screen, answer)
    assert 8 <= len(drill.answers) <= 30
    assert {answer.asked for answer in drill.answers} == {"count", "decision"}
    assert "(100%)" in drill.summary()


@pytest.mark.parametrize(
    ("cards", "asked", "said", "units_lost"),
    [
        (RICH, "decision", "n", 1),
        (RICH, "count", "20", 1),
        (RICH, "count", "31", 0),
        ("9 K K 8", "decision", "y", -1),
    ],
)
def test_a_mistake_costs_what_the_other_decision_is_worth(cards, asked, said, units_lost):
    drill, position = drill_of(EZ), after(EZ, cards)
    drill.asked = asked
    assert drill.answer(said, position).startswith("Wrong: running")
    worth = 10_00 * price(position.shoe, EZ).bets["dragon7"].ev
    assert drill.answers[0].cost == pytest.approx(units_lost * worth)
    assert "0 of 1 right (0%)" in drill.summary()


def test_the_cost_counts_the_limits_and_the_compulsory_main_bet():
    drill, position = drill_of(WITH_MAIN, ramp="2-3"), after(WITH_MAIN, RICH)
    drill.asked = "decision"
    drill.answer("0", position)
    bets = price(position.shoe, WITH_MAIN).bets
    main = max(bets["banker"].ev, bets["player"].ev)
    assert drill.answers[0].cost == pytest.approx(15_00 * bets["dragon7"].ev + 100_00 * main)
