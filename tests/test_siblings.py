"""A user's own `strategies` and `reports`, beside a script that has no `__main__` guard."""

import subprocess
import sys

import pytest

OWN = "print('mine loaded')\ndef tie(view): return {'tie': 2} if view.round == 9 else None\n"
AS_A_FILE = "from strategies import View\ndef strategy(view: View): return {'player': 1}\n"
JOB = """
import builtins
import advisor
print("script ran")
shoes = advisor.simulate_shoes(4, seed=1)
everyone = [tie, lambda view: tie(view), "oscar", "as_a_file.py"]
result = advisor.run_backtest(shoes, everyone, trip_shoes=2, workers=2)
print("bets", [each.bets for each in result.strategies[:2]])
assert type(builtins.__import__) is type(len)
"""
PROJECTS = {
    "files": (
        "run.py",
        {"strategies.py": OWN, "reports.py": "raise SystemExit('not asked for')"},
        "from strategies import tie\n",
    ),
    "packages, imported after ours": (
        "run.py",
        {
            "strategies/__init__.py": "",
            "strategies/view.py": OWN,
            "reports/__init__.py": "",
            "reports/page.py": "MINE = True",
        },
        "import advisor; advisor.run_backtest\n"
        "from strategies.view import tie\nfrom reports.page import MINE\n",
    ),
    "plain folders": (
        "run.py",
        {"strategies/mine.py": OWN, "reports/mine.py": "MINE = True"},
        "from strategies.mine import tie\nfrom reports.mine import MINE\n",
    ),
    "the script itself": ("strategies.py", {}, OWN),
}


@pytest.mark.parametrize(("script", "files", "start"), PROJECTS.values(), ids=PROJECTS)
def test_a_backtest_on_workers_and_its_page(tmp_path, script, files, start):
    # Drawing a page is slow, and is at risk only where the name `reports` is taken.
    with_page = "reports/__init__.py" in files
    job = start + JOB + ("result.report('page.html')" if with_page else "")
    for name, text in {**files, "as_a_file.py": AS_A_FILE, script: job}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    done = subprocess.run(
        [sys.executable, script],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.stderr == ""
    assert done.stdout.splitlines() == ["mine loaded", "script ran", "bets [4, 4]"]
    assert not with_page or "oscar" in (tmp_path / "page.html").read_text("utf-8")
