"""`baccarat strategies`"""

from advisor.cli import output
from advisor.cli.options import Json

_OWN = """def strategy(view, streak=3):
    if view.results[-streak:] == ["banker"] * streak:
        return {"player": view.unit}"""


def strategies(as_json: Json = False) -> None:
    """List the built-in strategies with their parameters, and show how to write your own."""
    from advisor.api.strategies import list_strategies

    listed = list_strategies()
    if as_json:
        output.print_json(listed.to_json())
        return
    rows = output.grid("Strategy", "What it does", "Parameters", left=3)
    for name, each in listed.strategies.items():
        defaults = " ".join(_with_default(*pair) for pair in each.parameters.items())
        rows.add_row(name, each.summary, defaults)
    meanings = output.grid("Parameter", "Meaning", left=2)
    for pair in listed.parameters.items():
        meanings.add_row(*pair)
    output.console().print(rows, "", meanings, "")
    output.say("Use one as --strategy martingale:bet=follow, or count:bet=dragon7,size=paroli.")
    output.say(f"Your own is a file, used as --strategy mine.py:streak=4\n\n{_OWN}")


def _with_default(key: str, default: object) -> str:
    if default is None:
        return key
    return f"{key}={'-'.join(map(str, default)) if isinstance(default, tuple) else default}"
