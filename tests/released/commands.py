"""Commands whose JSON, as release 1.0 printed it, is kept in `outputs`."""

_PROGRESSIONS = (
    "flat martingale:bet=follow grand-martingale:losses=4 paroli:bet=chop fibonacci:bet=player "
    "dalembert:bet=before-last labouchere:list=1-1-2 oscar 1-3-2-6:bet=tie 1-3-2-4"
)


def _each(specs):
    return " ".join(f"--strategy {spec}" for spec in specs.split())


COMMANDS = {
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

# What `live` reads from standard input.
LIVE_ITEMS = "burn 3 9 K K 8 K 9 K K 2 3 4 2 7 undo 8 missed 7 7 K K fix 1.1=8 new 5h 0"
