from pathlib import Path

import pytest

import advisor
from tests.live.helpers import STANDARD, dealt_rounds, shown
from tests.live.test_play import play_screen

SYSTEM = """
[pick]
after = { B = "P", P = "B" }
wait_for_losses = 1
[stake]
ladder = [1, 2, 4]
[shoe]
restart = true
stop_win = 3
"""


@pytest.fixture
def system(tmp_path):
    (tmp_path / "mine.toml").write_text(SYSTEM)
    return "mine.toml"


def test_a_system_is_followed_through_slips_and_resumed_from_another_folder(
    system, states, baccarat, monkeypatch
):
    shoes = [[" ".join(cards) for cards in dealt_rounds(STANDARD, 3, n)[:14]] for n in range(3)]
    detour = " 7 7 K K 9 K K 8 new" + " undo" * 9
    items = " new ".join(" ".join(shoe[:7]) + f"{detour} " + " ".join(shoe[7:]) for shoe in shoes)
    ours = states(items, "--record", "j.jsonl", "--strategy", system)[-1]["strategy"]
    theirs = baccarat("backtest", "j.jsonl", "--strategy", system, "--json").json["strategies"][0]
    assert ours["bets"] > 5
    assert [ours[key] - theirs[key] for key in ("bets", "wagered", "profit")] == [0, 0, 0]
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    resumed = states("show", "--resume")[0]["strategy"]
    assert resumed == ours | {"expected_profit": pytest.approx(ours["expected_profit"])}


def test_a_journal_opens_while_its_system_file_is_away(system, live):
    live("9 K K 8", "--record", "j.jsonl", "--strategy", system)
    Path(system).rename("away")
    resumed = live("9", "--resume", "--json")
    assert ("Not brought back" in resumed.err, resumed.json["unseen"]) == (True, 411)
    Path("away").rename(system)
    assert live("show", "--resume", "--json").json["strategy"]["name"] == system


def test_a_step_that_is_never_reached_is_pointed_out_at_the_start(live):
    steps = 'one = { stake = 1, win = "one", loss = "one" }\n'
    Path("idle.toml").write_text(f'[pick]\nside = "banker"\n[steps]\n{steps}idle{steps[3:]}')
    assert "idle" in live("", "--strategy", "idle.toml").err.replace("idle.toml", "")


@pytest.mark.parametrize(
    ("spec", "winners", "words"),
    [
        ("flat:wait_for_losses=1", "b", "Banker on paper only"),
        ("flat:wait_for_losses=1", "p", "10.00 on Banker"),
        ("flat:wait_for_losses=1,after=BB-P", "b", "no bet"),
        ("paper.toml", "p", "Player on paper only"),
        ("flat:bet=player,stop_win=1", "p", "sits out the shoe (won enough)"),
        ("flat:bet=player,stop_win=1", "p new", "10.00 on Player"),
        ("flat:stop_loss=1", "p", "sits out the shoe (lost enough)"),
        ("flat:trailing_stop=1", "b p", "sits out the shoe (fell too far)"),
        ("1-2:at_end=stop,restart=true", "p p", "sits out the shoe (no step left)"),
    ],
)
def test_a_system_says_why_it_stakes_nothing(spec, winners, words, live):
    Path("paper.toml").write_text(
        '[steps]\none = { stake = 1, side = "banker", win = "one", loss = "two" }\n'
        'two = { paper = true, side = "player", win = "one", loss = "two" }'
    )
    said = live(winners, "--winners-only", "--strategy", spec).out
    assert said.splitlines()[-1].endswith(f": {words}.")


def test_the_practice_table_never_cuts_a_strategys_profit_short():
    screen = play_screen(strategy="flat:trailing_stop=1")
    for _ in range(6):
        screen.press("d")
    (line,) = (line for line in shown(screen).splitlines() if "flat:" in line)
    assert line.rstrip().endswith("sits out the shoe (fell too far).")


def test_a_backtest_of_a_journal_ignores_restart(states, baccarat):
    options = ("--strategy", "martingale")
    ours = states("9 K K 8 restart 9 K K 8", "--record", "j.jsonl", *options)[-1]["strategy"]
    theirs = baccarat("backtest", "j.jsonl", *options, "--json").json["strategies"][0]
    assert (ours["profit"], theirs["profit"]) == (-10, -30)


def test_a_system_prompts_at_the_practice_table(system, baccarat):
    screen = play_screen(strategy=system)
    while screen.practice.position.shoe_index < 1:
        screen.press("s")
        screen.press("d")
    options = ("--simulate", 1, "--seed", 1, "--strategy", system, "--json")
    theirs = baccarat("backtest", *options).json["strategies"][0]
    assert theirs["bets"] == screen.practice.totals.bets > 0
    assert f"Profit {theirs['profit']:+,.2f}" in shown(screen)


@pytest.mark.parametrize(
    "spec",
    [
        "pbppbb:steps.two.side=random,steps.three.paper=true,trailing_stop=3",
        "martingale:bet=random,factor=2.5,max_units=5,wait_for_wins=1,banker_lead=0",
    ],
)
def test_the_stakes_advised_are_those_of_the_backtest(spec, states, baccarat):
    items = "p b p p t b b p b b b p p b new b b p b t p p p b p b b p b"
    shown = states(f"show {items}", "--winners-only", "--record", "j.jsonl", "--strategy", spec)
    advised = [
        pair
        for item, state in zip(items.split(), shown, strict=False)
        for pair in state["strategy"]["stakes"].items()
        if item != "new"
    ]
    ledger = advisor.run_backtest("j.jsonl", spec).ledger
    assert len(advised) > 5 and advised == ledger.select("bet", "stake").rows()
