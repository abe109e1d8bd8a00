"""Commands whose JSON, as a release printed it, is kept in `outputs`."""

_PROGRESSIONS = (
    "flat martingale:bet=follow grand-martingale:losses=4 paroli:bet=chop fibonacci:bet=player "
    "dalembert:bet=before-last labouchere:list=1-1-2 oscar 1-3-2-6:bet=tie 1-3-2-4"
)


def _each(specs):
    return " ".join(f"--strategy {spec}" for spec in specs.split())


_SYSTEMS = (
    "31 against-before-last against-three banker-with-tie before-last-to-five big-eye-boy "
    "follow-five-steps follow-natural guetting pattern-table ride-once switch-after-two "
    "template-bbpp wait-for-three"
)

RELEASE_1_0 = {
    "odds": "odds",
    "odds-seen": "odds --table all --seen 'Kh 9s 4d 0 7 7c'",
    "odds-infinite": "odds --decks inf --table ez",
    "odds-kelly": "odds --pays tie=9 --remaining 0=10,2=2,4=2,6=2,8=2 --bankroll 1000",
    "tables-ez": "tables ez",
    "tables-file": "tables table-1.toml",
    "strategies": "strategies",
    "simulate": "simulate --shoes 3 --seed 5 -o dealt.csv",
    "check": "check shoes-1.csv",
    "check-parquet": "check shoes-1.parquet",
    "check-faulty": "check faulty.csv",
    "check-winners": "check winners.txt",
    "check-journal": "check journal-1.jsonl",
    "convert": "convert faulty.csv -o converted.parquet",
    "shoe": "shoe shoes-1.csv",
    "shoe-journal": "shoe journal-1.jsonl --shoe 1",
    "live": "live --table ez --bankroll 500 --strategy martingale:bet=follow",
    "backtest-progressions": f"backtest --simulate 6 --seed 1 {_each(_PROGRESSIONS)}",
    "backtest-cards": "backtest --simulate 30 --seed 2 --table ez "
    + _each("positive-ev count six-seven count:bet=panda8,size=paroli positive-ev:min_ev=0.05"),
    "backtest-kelly": "backtest --simulate 10 --seed 3 --table ez --bankroll 20000 "
    + _each("kelly kelly:bet=dragon7,fraction=1"),
    "backtest-all": "backtest --simulate 4 --seed 4 --table all "
    + _each("flat:bet=perfect_pair positive-ev:bet=tie_7 flat:bet=banker_bonus"),
    "backtest-trips": "backtest --simulate 400 --seed 5 --trip-shoes 2 --stop-loss 700 "
    "--win-goal 400 --risk 10 --rounds-per-hour 60 " + _each("flat martingale dalembert"),
    "backtest-short": "backtest --simulate 9 --seed 6 --trip-shoes 2 --bankroll 200 "
    "--when-short all-in " + _each("martingale fibonacci"),
    "backtest-python": "backtest --simulate 40 --seed 7 --table ez --trip-shoes 1 "
    + _each("own.py own.py:length=3"),
    "backtest-limits": "backtest --simulate 12 --seed 8 --table limits.toml --unit 27 "
    "--bankroll 9000 " + _each("martingale count:main=banker flat:bet=tie"),
    "backtest-winners": "backtest winners.txt " + _each("flat martingale:bet=chop"),
    "backtest-faulty": "backtest faulty.csv --on-problem skip-round --strategy flat",
    "backtest-journal": "backtest journal-1.jsonl --strategy flat:bet=player",
    "sweep": "sweep --simulate 30 --seed 1 --table ez --strategy count "
    "--vary trigger=2:6:2 --vary cut=14,52",
    "sweep-file": "sweep winners.txt --strategy paroli --vary wins=2,3 --by profit",
    "study": "study dragon7 --table ez --shoes 300 --seed 1",
    "study-tags": "study panda8 --shoes 300 --seed 2 --tags 1,1,-2,-2,-2,-1,-1,-2,4,1 --trigger 11",
    "study-tie": "study tie --shoes 300 --seed 3 --pays tie=9",
    "study-pair": "study player_pair --shoes 300 --seed 4",
    "study-limits": "study dragon7 --table limits.toml --shoes 300 --seed 5 "
    "--tags 0,0,0,-1,-1,-1,-1,2,2,0 --trigger 4",
    "study-table": "study --table ez --shoes 200 --seed 6",
}

RELEASE_1_1 = {
    "1.1-strategies": "strategies",
    "1.1-tables-all": "tables all",
    "1.1-odds-round": "odds --table limits.toml --remaining 0=30,8=12,9=12,7=3,A=3 --round 71 "
    "--bankroll 5000 --kelly-fraction 1 --min-ev 0.01",
    "1.1-check-stakes": "check shoes-2.csv",
    "1.1-check-journal": "check journal-2.jsonl",
    "1.1-convert-stakes": "convert bettors.csv -o converted.csv",
    "1.1-shoe-journal": "shoe journal-2.jsonl --shoe 1",
    "1.1-live-stakes": "live --table ez --strategy guetting --unit 5 --count-bet dragon7",
    "1.1-live-resumed": "live --record journal-2.jsonl",
    "1.1-live-winners": "live --winners-only --strategy against-three",
    "1.1-audit": "audit bettors.csv --table ez",
    "1.1-audit-one": "audit bettors.csv --table ez --bettor Ann --rounds-per-hour 50",
    "1.1-audit-stakes": "audit shoes-2.csv",
    "1.1-audit-journal": "audit journal-2.jsonl",
    "1.1-patterns": "patterns --simulate 30 --seed 1 --after BBB --after BPBPB",
    "1.1-patterns-file": "patterns bettors.csv",
    "1.1-patterns-winners": "patterns winners.txt --winners-only",
    "1.1-rebate": "rebate 15 --stake 100",
    "1.1-rebate-minimum": "rebate 20 --bet player --min-rounds 20",
    "1.1-rebate-side-bet": "rebate 10 --bet dragon7 --table limits.toml",
    "1.1-explain-file": "strategies system-1.toml",
    "1.1-explain-steps": "strategies system-1-steps.toml",
    "1.1-explain-spec": "strategies martingale:bet=follow,losses=5,stop_win=10",
    "1.1-backtest-library": f"backtest --simulate 12 --seed 1 --trip-shoes 3 {_each(_SYSTEMS)}",
    "1.1-backtest-files": "backtest --simulate 12 --seed 2 --table ez --trip-shoes 2 "
    + _each("system-1.toml system-1-steps.toml count:size=guetting"),
    "1.1-backtest-specs": "backtest --simulate 12 --seed 3 --table ez --trip-shoes 1 "
    + _each(
        "reverse-labouchere hollandish whittaker 1-2-4:repeat=BBPP flat:after=BBB-P/PPP-B "
        "pattern-table:size=1-2-4 paroli:stop_win=6,stop_loss=9 count:count=running,trigger=33 "
        "count:ramp=4-6-8"
    ),
    "1.1-backtest-reset": "backtest --simulate 9 --seed 4 --trip-shoes 3 --bankroll 300 "
    "--when-short reset " + _each("martingale 31 labouchere"),
    "1.1-backtest-rebate": "backtest --simulate 200 --seed 5 --trip-shoes 2 --unit 100 "
    "--stop-loss 295 --win-goal 280 --loss-rebate 15 --strategy flat",
    "1.1-backtest-shown": "backtest --simulate 2 --seed 6 --show-shoe 2 --strategy wait-for-three",
    "1.1-backtest-journal": "backtest journal-2.jsonl --strategy martingale",
    "1.1-sweep-money": "sweep --simulate 20 --seed 1 --strategy guetting "
    "--vary unit=5,10 --vary stop_loss=100,300",
    "1.1-sweep-table": "sweep --simulate 20 --seed 2 --table ez --strategy positive-ev "
    "--vary pays.dragon7=40,42 --vary closes_after_round=50,80",
    "1.1-study-running": "study dragon7 --shoes 300 --seed 1 --count running",
    "1.1-study-ramp": "study dragon7 --shoes 300 --seed 2 --tags 0,0,0,-1,-1,-1,-1,2,2,0 "
    "--ramp 4-6-8 --stake 25 --seats 2",
    "1.1-study-action": "study --table limits.toml --shoes 200 --seed 3 --action banker=500 "
    "--action dragon7=4x10 --attacked 20",
}

COMMANDS = RELEASE_1_0 | RELEASE_1_1

# What `live` reads from standard input.
LIVE_ITEMS = {
    "live": "burn 3 9 K K 8 K 9 K K 2 3 4 2 7 undo 8 missed 7 7 K K fix 1.1=8 new 5h 0",
    "1.1-live-stakes": "burn 3 bet banker 25 bet dragon7 5 9 K K 8 repeat K 2 K 2 6 3 "
    "bet tie 5 7 7 K K new bet player 10 9 K K 8",
    "1.1-live-resumed": "new bet player 10 9 K K 8",
    "1.1-live-winners": "b b b bet player 20 p t bet banker 10 b undo p",
}
