def strategy(view, length=2):
    stakes = {bet: view.unit for bet, ev in view.ev.items() if ev > 0.01}
    if view.results[-length:] == ["banker"] * length:
        lost = view.last and view.last.result == "lost"
        stakes["player"] = view.unit * (2 if lost else 1)
    return stakes
