"""The library's systems in Python, written from their descriptions and sharing no code with it."""

from itertools import groupby

SIDE = {"B": "banker", "P": "player"}
OTHER = {"B": "P", "P": "B"}


def decisions(view):
    return "".join(winner[0].upper() for winner in view.results if winner != "tie")


def result(view):
    return view.just_settled and view.just_settled.result


def on_losses(view, ladder):
    step = view.memory.get("step", 0)
    step = {"won": 0, "lost": (step + 1) % len(ladder)}.get(result(view), step)
    view.memory["step"] = step
    return ladder[step] * view.unit


def follow_five_steps(view):
    stake, seen = on_losses(view, [1, 2, 4, 8, 16]), decisions(view)
    return {SIDE[seen[-1]]: stake} if seen else None


def before_last_to_five(view):
    if not view.results:
        view.memory["start"] = view.bankroll
    seen = decisions(view)
    if len(seen) >= 2 and round(view.bankroll - view.memory["start"], 2) < 5 * view.unit:
        return {SIDE[seen[-2]]: view.unit}
    return None


def against_before_last(view):
    seen = decisions(view)
    return {SIDE[OTHER[seen[-2]]]: view.unit} if len(seen) >= 2 else None


def ride_once(view):
    if result(view) == "won" and not view.memory.get("riding"):
        view.memory["riding"] = view.last.stakes["banker"] + view.last.profit
    elif result(view) != "pushed":
        view.memory["riding"] = None
    return {"banker": view.memory["riding"] or view.unit}


def against_three(view):
    last = decisions(view)[-3:]
    return {SIDE[OTHER[last[0]]]: view.unit} if last in ("BBB", "PPP") else None


def wait_for_three(view):
    stake, last = on_losses(view, [1, 2, 4]), decisions(view)[-4:]
    return {SIDE[last[-1]]: stake} if last in ("BPBP", "PBPB") else None


def pattern_table(view):
    for pattern, side in (("BBPP", "B"), ("PPBB", "P"), ("BPB", "P"), ("PBP", "B")):
        if decisions(view).endswith(pattern):
            return {SIDE[side]: view.unit}
    return None


def template_bbpp(view):
    return {SIDE["BBPP"[len(decisions(view)) % 4]]: view.unit}


def switch_after_two(view):
    side, losses = "B", 0
    for winner in decisions(view):
        losses = 0 if winner == side else losses + 1
        if losses == 2:
            side, losses = OTHER[side], 0
    return {SIDE[side]: view.unit}


def thirty_one(view):
    step, riding = view.memory.get("at", (0, False))
    if result(view) == "won":
        step, riding = (0, False) if riding else (step, True)
    elif result(view) == "lost":
        step, riding = (step + 1) % 9, False
    view.memory["at"] = step, riding
    return {"banker": [1, 1, 1, 2, 2, 4, 4, 8, 8][step] * (2 if riding else 1) * view.unit}


def guetting(view):
    stakes = [2, 3, 4, 6, 8, 12, 16, 20, 30, 40]
    stake, second_try = view.memory.get("at", (2, False))
    if result(view) == "won" and second_try:
        stake = stakes[(stakes.index(stake) + 1) % 10]
    elif result(view) == "lost" and not second_try:
        stake = 8 if stake >= 20 else 3 if stake >= 8 else 2
    if result(view) in ("won", "lost"):
        second_try = result(view) == "won" and not second_try
    view.memory["at"] = stake, second_try
    return {"banker": stake * view.unit}


def _last_of_big_eye_boy(seen):
    lengths = [len(list(streak)) for _, streak in groupby(seen)]
    if len(lengths) >= 3 and lengths[-1] == 1:
        return "red" if lengths[-2] == lengths[-3] else "blue"
    if len(lengths) >= 2 and lengths[-1] > 1:
        return "blue" if lengths[-2] == lengths[-1] - 1 else "red"
    return None


def big_eye_boy(view):
    seen = decisions(view)
    colour = _last_of_big_eye_boy(seen)
    return {SIDE[s]: view.unit for s in "BP" if colour and _last_of_big_eye_boy(seen + s) == colour}


def banker_with_tie(view):
    return {"banker": 5 * view.unit, "tie": view.unit}


def follow_natural(view):
    if not view.results or view.results[-1] == "tie":
        return None
    cards = getattr(view.hands[-1], view.results[-1])
    points = sum("A23456789".find(card[0]) + 1 for card in cards) % 10
    return {view.results[-1]: view.unit} if len(cards) == 2 and points >= 8 else None


def pbppbb(view):
    step = on_losses(view, range(6)) / view.unit
    return {SIDE["PBPPBB"[round(step)]]: view.unit}


def rest_after_two(view):
    return None if decisions(view).endswith("PP") else {"banker": view.unit}
