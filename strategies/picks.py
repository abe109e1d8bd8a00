"""How arrays write a side. The picks that go by the scoreboard are in `history` and `roads`."""

BANKER, PLAYER, NOBODY = 0, 1, -1
