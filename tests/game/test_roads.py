from advisor.game.roads import Mark, bead_plate, big_road, derived_road, next_colours

NAMES = {"B": "banker", "P": "player", "T": "tie"}


def winners(letters):
    return [NAMES[letter] for letter in letters]


def streaks(*lengths):
    return winners("".join("BP"[place % 2] * length for place, length in enumerate(lengths)))


def colours(marks):
    return "".join(mark.kind[0].upper() for mark in marks)


def test_the_bead_plate_runs_down_six_rows():
    assert bead_plate(winners("BPTBPTB"))[-2:] == [Mark(0, 5, "tie"), Mark(1, 0, "banker")]


def test_ties_mark_the_last_cell_and_opening_ties_the_first():
    expected = [Mark(0, 0, "player"), Mark(1, 0, "banker", 2), Mark(2, 0, "player")]
    assert big_road(winners("PBTTP")) == expected
    assert big_road(winners("TTBTB")) == [Mark(0, 0, "banker", 3), Mark(0, 1, "banker")]
    assert big_road(winners("TT")) == []


def test_a_streak_turns_right_at_the_last_row_or_a_taken_cell():
    cells = [mark[:2] for mark in big_road(streaks(8, 7))]
    assert cells[5:8] == [(0, 5), (1, 5), (2, 5)]
    assert cells[-3:] == [(1, 4), (2, 4), (3, 4)]


def test_no_two_marks_share_a_cell():
    marks = big_road(streaks(14, 13, 12, 11, 10, 9, 8, 1, 7))
    assert len({mark[:2] for mark in marks}) == 85


def test_big_eye_boy_matches_the_published_examples():
    assert colours(derived_road(winners("BPPP"), 1)) == "BR"
    long = streaks(1, 1, 2, 1, 4, 1, 1, 1, 2, 3, 3, 2)
    assert colours(derived_road(long, 1)) == "RBBBBRRBBRRBBRBBRRRR"


def test_the_other_derived_roads_look_further_back():
    assert colours(derived_road(streaks(1, 2, 2, 3, 1), 2)) == "BBRBB"
    assert colours(derived_road(streaks(1, 2, 2, 3, 1), 3)) == "BRB"


def test_the_next_colours_are_those_that_the_roads_then_show():
    assert next_colours(winners("BP"), "player") == {
        "Big eye boy": "blue",
        "Small road": None,
        "Cockroach pig": None,
    }
    assert list(next_colours(streaks(1, 2, 2, 3), "banker").values()) == ["blue"] * 3
    assert list(next_colours(streaks(1, 2, 2, 3), "player").values()) == ["red"] * 3
    assert set(next_colours([], "banker").values()) == {None}
    assert derived_road([], 1) == []
