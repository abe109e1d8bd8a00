"""`baccarat strategies`"""

from advisor.cli import output
from advisor.cli.options import Json

_OWN = """def strategy(view, streak=3):
    if view.results[-streak:] == ["banker"] * streak:
        return {"player": view.unit}"""


def strategies(as_json: Json = False) -> None:
    """List the built-in strategies with their parameters, and show how to write your own."""
    from strategies import catalogue

    listed = {
        name: {
            "summary": (catalogue.PICKS.get(name) or catalogue.SIZES[name]).summary,
            "parameters": dict(catalogue.parts(name)[2]),
        }
        for name in catalogue.NAMES
    }
    if as_json:
        output.print_json({"strategies": listed, "parameters": catalogue.PARAMETERS})
        return
    rows = output.grid("Strategy", "What it does", "Parameters", left=3)
    for name, each in listed.items():
        defaults = catalogue.parts(name)[2].items()
        rows.add_row(
            name, str(each["summary"]), " ".join(_with_default(*pair) for pair in defaults)
        )
    meanings = output.grid("Parameter", "Meaning", left=2)
    for pair in catalogue.PARAMETERS.items():
        meanings.add_row(*pair)
    output.console().print(rows, "", meanings, "")
    output.say("Use one as --strategy martingale:bet=follow, or count:bet=dragon7,size=paroli.")
    output.say(f"Your own is a file, used as --strategy mine.py:streak=4\n\n{_OWN}")


def _with_default(key: str, default: object) -> str:
    if default is None:
        return key
    return f"{key}={'-'.join(map(str, default)) if isinstance(default, tuple) else default}"
