"""Today's commands, functions and results, described as in `interface-1.1.json`."""

import inspect
import typing

import typer.main

import advisor
from advisor.cli.program import program

FRAMES = (
    "summary",
    "ledger",
    "wrong_payouts",
    "counts",
    "profits",
    "minimums",
    "by_cut_card",
    "by_protection",
)


def commands():
    """For each command, how each spelling of an option, or each argument, is given."""
    return {
        name: {
            spelling: _how_given(parameter)
            for parameter in command.params
            for spelling in _spellings(parameter)
        }
        for name, command in typer.main.get_command(program()).commands.items()
    }


def _spellings(parameter):
    is_option = parameter.opts[0].startswith("-")
    return [*parameter.opts, *parameter.secondary_opts] if is_option else ["argument"]


def _how_given(parameter):
    return {
        "takes_a_value": not getattr(parameter, "is_flag", False),
        "repeats": parameter.multiple or parameter.nargs == -1,
        "required": parameter.required,
    }


def functions():
    """For each public callable, its positional parameters in order, and all its keywords."""
    callables = {name: getattr(advisor, name) for name in advisor.__all__ if name.islower()}
    callables |= {
        "Shoe": advisor.Shoe,
        "Shoe.remaining": advisor.Shoe.remaining,
        "Shoe.without": advisor.Shoe.without,
        "Card.parse": advisor.Card.parse,
        "Prices.alerts": advisor.Prices.alerts,
        "Estimate": advisor.Estimate,
    }
    return {name: _parameters(function) for name, function in callables.items()}


def _parameters(function):
    positional, keywords = [], []
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind == parameter.VAR_KEYWORD:
            unpacked = parameter.annotation
            if isinstance(unpacked, str):
                unpacked = eval(unpacked, inspect.unwrap(function).__globals__)
            keywords += typing.get_args(unpacked)[0].__annotations__
        elif parameter.kind == parameter.KEYWORD_ONLY:
            keywords.append(name)
        else:
            positional.append(name)
            keywords += [name] if parameter.kind == parameter.POSITIONAL_OR_KEYWORD else []
    return {"positional": positional, "keywords": sorted(keywords)}


def results(bettors_file):
    """One result of each job."""
    shoes = advisor.simulate_shoes(4, seed=1, table="ez")
    return {
        "backtest": advisor.run_backtest(shoes, ["flat", "martingale"], trip_shoes=1),
        "sweep": advisor.run_sweep(shoes, "paroli", {"wins": [2, 3]}),
        "bet study": advisor.run_study("dragon7", shoes=200, seed=1),
        "table study": advisor.run_study(table="ez", shoes=200, seed=1),
        "patterns": advisor.run_patterns(shoes),
        "audit": advisor.run_audit(bettors_file, table="ez"),
        "rebate": advisor.run_rebate(15),
    }


def frame_columns(result):
    frames = {name: getattr(result, name, None) for name in FRAMES}
    return {
        name: {column: str(kind) for column, kind in frame.schema.items()}
        for name, frame in frames.items()
        if hasattr(frame, "schema")
    }
