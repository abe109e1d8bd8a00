"""A study's sentences and tables, for the terminal and the page alike."""

from collections.abc import Sequence

from reports.wording import (
    Figures,
    Format,
    Rows,
    formatted,
    plain,
    share,
    signed_money,
    signed_share,
    units,
    whole,
    with_interval,
)


def with_error(found: Figures, key: str, form: Format) -> str:
    error = found["standard_errors"][key]
    return form(found[key]) + ("" if error is None else f" ± {form(error).lstrip('+')}")


def study_verdict(result: Figures) -> list[str]:
    if "ranking" in result:
        best = result["ranking"][0]
        earned = with_error(best["perfect"], "units_per_shoe", formatted(".4f"))
        if not best["perfect"]["frequency"]:
            return ["No bet was ever positive in these shoes."]
        return [f"{best['name']} is the most beatable: perfect play earns {earned} units a shoe."]
    perfect, count, cut = result["perfect"], result["count"], result["not_worth_from_cut"]
    if not perfect["frequency"]:
        return [f"{result['name']} was never positive in these shoes."]
    said = [
        f"{result['name']} is positive on {perfect['frequency']:.2%} of rounds; perfect play earns "
        f"{with_error(perfect, 'units_per_shoe', formatted('.4f'))} units a shoe."
    ]
    if result["full_shoe_ev"] > 0:
        edge = f"{result['full_shoe_ev']:+.2%}"
        said.insert(0, f"It pays too much: at {edge} from a full shoe, it wins with no counting.")
    if count and count["units_per_shoe"] > 0:
        said.append(f"The count gets {count['share_of_perfect']:.0%} of that.")
    elif count:
        said.append("The count earns nothing.")
    level = f"{result['worth']:g} units a shoe"
    level += ", net of the main bet" * bool(result["net"]["main_stake"])
    if cut is None:
        said.append(f"No position of the cut card holds it under {level}.")
    elif cut == 0:
        said.append(f"Even dealt to the end it stays under {level}: not worth attacking.")
    else:
        reach = with_interval(cut, result["not_worth_from_cut_interval"], whole)
        said.append(f"A cut card at about {reach} or more from the end holds it under {level}.")
    return said


_PLAY = {
    "Rounds bet": ("frequency", formatted(".3%"), "Share of all rounds dealt."),
    "Average ev": ("average_ev", signed_share, "Of the bets made."),
    "Units a shoe": ("units_per_shoe", units, "Expected profit, staking one unit each time."),
    "Units per 100 rounds": ("units_per_100_rounds", units, "The same, by rounds watched."),
    "Desirability index": (
        "desirability_index",
        plain,
        "1000 × profit a round over its standard deviation.",
    ),
    "Shoes with a bet": ("shoes_with_a_bet", share, "Shoes that offer at least one."),
}


def play_rows(result: Figures) -> Rows:
    plays = ["perfect"] + ["count"] * bool(result["count"])
    hints = {label: hint for label, (_, _, hint) in _PLAY.items()}
    rows = [
        [label, *(with_error(result[play], key, form) for play in plays)]
        for label, (key, form, _) in _PLAY.items()
    ]
    if count := result["count"]:
        rows.append(
            ["Share of perfect play", "", with_error(count, "share_of_perfect", formatted(".1%"))]
        )
        rows.append(["Correlation", "", formatted(".4f")(count["correlation"])])
        hints["Correlation"] = "Of the tags with the effects of removal, over 13 ranks."
        hints["Share of perfect play"] = "Of its units a shoe."
    net = result["net"]
    stake, main = f"Profit a shoe at {net['stake']:,.12g} a bet", net["main_stake"]
    in_money = {stake + f", net of {main:,.12g} on a main bet" * bool(main): "profit_per_shoe"}
    in_money |= {"…with that main bet every round": "with_main_bet_every_round"} if main else {}
    for label, key in in_money.items():
        rows.append([label, *(with_error(net[play], key, signed_money) for play in plays)])
        hints[label] = "In money, within the table's caps."
    return Rows(["", "Perfect play", "The count"][: 1 + len(plays)], rows, hints)


def tag_rows(result: Figures) -> Rows:
    effects = result["effects_of_removal"]
    rows = [["Effect × 10⁶", *(f"{effect * 1e6:+.0f}" for effect in effects.values())]]
    if result["count"]:
        rows.append(["Tag", *map(formatted("+g"), result["count"]["tags"])])
    return Rows(["Card", *effects], rows)


CUT_CURVES = {"perfect": "Perfect play", "count": "The count", "net": "Perfect, net of main bet"}


def cut_rows(result: Figures, cuts: Sequence[int]) -> Rows:
    curve = [
        each for each in result["cut_card_curve"] if each["cut_card"] in (*cuts, result["cut_card"])
    ]
    shown = [key for key in CUT_CURVES if key in curve[0]]
    rows = [
        [str(each["cut_card"]), *(with_error(each, key, units) for key in shown)] for each in curve
    ]
    return Rows(["Units a shoe, by cut card", *(CUT_CURVES[key] for key in shown)], rows)


def six_seven_rows(result: Figures) -> Rows:
    lines = {
        "Fires on": ("frequency", formatted(".3%"), "Share of all rounds."),
        "False alarms": ("false_alarms", formatted(".1%"), "Its bets that were not positive."),
        "Misses": ("misses", formatted(".1%"), "Positive ties that it did not bet."),
        "Average ev": ("average_ev", signed_share, "Of its bets."),
        "Units a shoe": ("units_per_shoe", units, "Following the rule."),
        "Perfect play": ("perfect_units_per_shoe", units, "Units a shoe."),
    }
    payouts = result["six_seven"]
    rows = [
        [label, *(with_error(each, key, form) for each in payouts.values())]
        for label, (key, form, _) in lines.items()
    ]
    return Rows(
        ["The 6-and-7 rule", *(f"At {pays}" for pays in payouts)],
        rows,
        {k: v[2] for k, v in lines.items()},
    )


def ranking_rows(result: Figures) -> Rows:
    labels = ("Rounds bet", "Average ev", "Units a shoe", "Desirability index")
    rows = [
        [each["name"], signed_share(each["full_shoe_ev"])]
        + [with_error(each["perfect"], *_PLAY[label][:2]) for label in labels]
        for each in result["ranking"]
    ]
    return Rows(["Perfect play", "Full-shoe ev", *labels], rows)
