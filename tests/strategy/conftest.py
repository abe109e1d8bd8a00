from pathlib import Path

import pytest

import advisor
from advisor.jobs.backtest import metrics


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def system():
    def write(text, name="mine.toml"):
        Path(name).write_text(text.replace(" | ", "\n"), encoding="utf-8")
        return name

    return write


@pytest.fixture
def bets(monkeypatch):
    """The stakes on shoes such as "BBTP PPB", as in "B1 P2": the bet's first letter, and units."""
    # Simulating other players for the luck figure would take most of the time, and moves no stake.
    monkeypatch.setattr(metrics, "other_players", lambda job, *_: [None] * len(job.contenders))

    def play(strategy, shoes, **options):
        winners = {"B": "banker", "P": "player", "T": "tie"}
        rows = [
            f"{at},{winners[r]}" for at, letters in enumerate(shoes.split(), 1) for r in letters
        ]
        Path("shoes.csv").write_text("\n".join(["shoe,winner", *rows]))
        money = {"unit": 100, "bankroll": 10**6, **options}
        shown = advisor.run_backtest("shoes.csv", strategy, workers=1, **money)
        staked = shown.ledger.select("bet", "stake").rows()
        return " ".join(f"{bet[0].upper()}{stake / money['unit']:g}" for bet, stake in staked)

    return play
