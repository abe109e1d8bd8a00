"""A refusal shows what the file holds, and nothing is taken or passed over against the evidence."""

import re
import shlex
import sqlite3
from contextlib import closing

import pytest

from advisor.errors import AdvisorError
from tests.records.samples import Read, read, rows, workbook, write

WINNERS = "BBTPBPPB"
BETS = "PBBPPBPB"


def offers(text):
    """Each offer in a message, as the keywords that it stands for."""
    advice = text.rpartition("Use ")[2]
    found = []
    for offer in advice.split(", or --"):
        words = shlex.split("--" + offer.removeprefix("--"))
        found.append({w[2:]: words[at + 1] for at, w in enumerate(words) if w.startswith("--")})
    return found


def refusal(content, **options):
    with pytest.raises(AdvisorError) as raised:
        read(content, **options)
    return str(raised.value)


def table(header, *columns):
    return "\n".join([header, *(",".join(map(str, row)) for row in zip(*columns, strict=False))])


@pytest.mark.parametrize(
    ("content", "shown"),
    [
        ('shoe,Banker Wins,Tie Index\n1,33,"[3, 14, 41]"\n2,29,"[18, 30, 52]"', "'Tie Index': [3,"),
        ("4.2\n11.3\n5.4\n2.4\n", "4.2, 11.3"),
        ({"a": {"b": [{"c": 31}, {"c": 45}]}}, "'a.b.c': 31, 45"),
    ],
)
def test_a_refusal_shows_what_is_there_and_what_a_card_is(content, shown):
    message = refusal(content)
    assert shown in message
    assert "A card is A, 2 to 10" in message
    assert "1 to 52" not in message


def test_a_refusal_shows_every_table():
    with pytest.raises(AdvisorError, match=r"(?s)sheet 'A'.*'age': 31.*sheet 'B'.*'city': Rome"):
        Read(workbook(A="name,age\nAnn,31", B="city,size\nRome,3"))


def test_a_sound_database_is_not_called_damaged():
    with closing(sqlite3.connect("log.db")) as database:
        database.create_function("own", 1, str, deterministic=True)
        database.executescript("CREATE TABLE t (a, b AS (own(a))); INSERT INTO t VALUES (1)")
    with pytest.raises(AdvisorError, match=r"cannot read it here \(unknown function"):
        Read("log.db")


@pytest.mark.parametrize("words", [("แดง", "น้ำเงิน", "เขียว"), ("nhà cái", "tay con", "hòa"), "xoz"])
@pytest.mark.parametrize(
    "layout",
    [
        "\n".join,
        ",".join,
        list,
        lambda said: table("no,ผล", range(1, 9), said),
        lambda said: table("result", said),
        lambda said: table("kết quả", said),
        lambda said: {"log": [{"n": at, "k": word} for at, word in enumerate(said)]},
    ],
)
def test_unknown_words_are_offered_codes(words, layout):
    content = layout([words["BPT".index(won)] for won in WINNERS])
    message = refusal(content)
    assert all(word in message for word in words)
    found = {read(content, **options).winners for options in offers(message)}
    assert found == {WINNERS, WINNERS.translate(str.maketrans("BP", "PB"))}


def test_words_of_which_one_is_known_are_offered_codes_for_the_rest():
    text = table("result", WINNERS.translate(str.maketrans("PT", "RG")) + "RR")
    assert offers(refusal(text)) == [{"codes": "G=tie,R=player"}]


@pytest.mark.parametrize("more", [[], [range(8)]])
def test_codes_are_offered_for_all_the_winners_words_and_for_no_heading(more):
    words = {"B": "rood", "P": "blauw", "T": "groen"}
    header = "keuze,uitslag" + ",ronde" * len(more)
    text = table(header, map(words.get, BETS), map(words.get, WINNERS), *more)
    right, swapped = offers(refusal(text))
    assert right == {"codes": "blauw=player,groen=tie,rood=banker"}
    assert swapped == {"codes": "blauw=banker,groen=tie,rood=player"}
    assert read(text, **right, **offers(refusal(text, **right))[1]).winners == WINNERS


def test_sides_without_a_tie_under_an_unknown_heading_may_be_tips():
    assert (
        "'Rat' is taken for the winners, but has no tie"
        in read(table("Nr,Rat", range(8), BETS)).notes
    )
    for heading, sides in (("Rat", WINNERS), ("winner", BETS)):
        assert "no tie" not in read(table(f"Nr,{heading}", range(8), sides)).notes


def test_four_unknown_words_are_all_filled_in():
    (first, _) = offers(refusal("\n".join(["aa", "aa", "aa", "cc", "cc", "cc", "dd", "ee"])))
    assert first == {"codes": "aa=player,cc=banker,dd=tie,ee=tie"}


@pytest.mark.parametrize("heading", ["resultado_recomendado", "suggestedWinner", "Tip", "预测"])
def test_a_tip_is_no_result_until_it_is_named(heading):
    text = table(f"id,{heading}", range(1, 9), WINNERS)
    assert "(B, T, P)" in refusal(text)
    assert read(text, column={"winner": heading}).winners == WINNERS
    assert heading not in refusal(table(f"x,y,{heading}", WINNERS, BETS, BETS)).split("Use ")[1]


@pytest.mark.parametrize(
    "lone", [{"advisor": {"last_signal": "P"}}, {"winner": "P"}, {"now": [{"result": "P"}]}]
)
def test_one_round_beside_a_longer_list_is_a_question(lone):
    content = {"big_road": list(WINNERS), **lone}
    (offer,) = offers(refusal(content))
    assert read(content, **offer).winners == WINNERS


def test_a_bet_that_always_equals_the_winner_is_neither_taken_nor_offered():
    found = read(table("winner,side,stake,z", WINNERS, WINNERS, [10] * 8, BETS))
    assert found.shoes.stakes.is_empty()
    assert "'side' always equals the winner" in found.notes
    (offer,) = offers(str(next(n for n in found.shoes.read_as["shoes.txt"] if "Use" in str(n))))
    stakes = Read("shoes.txt", **offer).shoes.stakes
    assert "".join(bet[0].upper() for bet in stakes["bet"]) == BETS


def test_a_few_bets_may_all_win_and_a_named_bet_is_believed():
    assert len(read(table("winner,side,stake", "BPPB", "BPPB", [5] * 4)).shoes.stakes) == 4
    text = table("winner,side,stake", "BPTB", "BPTB", [5] * 4)
    assert [len(read(text, column=c).shoes.stakes) for c in (None, {"bet": "side"})] == [0, 4]


def test_bets_are_found_deep_inside_a_round():
    content = [
        {"stake": 10, "outcome": won, "re": {"outcome": won, "bets": [{"spot": bet, "amount": 10}]}}
        for won, bet in zip(WINNERS, BETS, strict=True)
    ]
    assert "".join(bet[0].upper() for bet in read(content).shoes.stakes["bet"]) == BETS


def test_flags_are_no_cards():
    six = "{p[0]},{p[1]},{p[2]},{b[0]},{b[1]},{b[2]}"
    lines = rows(six).split()
    drew = [[int(bool(line.split(",")[at])) for line in lines] for at in (2, 5)]
    found = read(table("p1,p2,p3,b1,b2,b3,player_3rd,banker_3rd", lines, *drew))
    assert (found.winners, found.faults) == ("PPBTBP", [])
    first_two = rows("{p[0]},{p[1]},{b[0]},{b[1]}").split()
    assert read(table("p1,p2,b1,b2,player_3rd", first_two, drew[0])).hands[1] == "2 3/2 2"


@pytest.mark.parametrize("name", [lambda at: 500 + at, lambda at: f"g-{at}x"])
@pytest.mark.parametrize("stake", [{}, {"bet": "B", "stake": 5}])
def test_a_repeated_message_is_no_new_round(name, stake):
    feed = [{"gameId": name(at), "result": won, **stake} for at, won in enumerate(WINNERS)]
    found = read([message for message in feed for _ in range(3)])
    assert (found.winners, len(found.shoes.stakes)) == (WINNERS, 8 * bool(stake))
    assert "16 repeated messages" in found.notes


@pytest.mark.parametrize("name", [lambda at: 500 + 7 * at, lambda at: f"g-{at}x"])
def test_repeats_under_an_unknown_id_are_pointed_out(name):
    feed = [{"kennung": name(at), "sieger": won} for at, won in enumerate(WINNERS)]
    notes = read([message for message in feed for _ in range(3)]).notes
    found = Read("shoes.txt", **offers(notes)[0])
    assert (found.winners, "16 repeated messages" in found.notes) == (WINNERS, True)
    assert "may be one round" not in read(feed).notes


def test_messages_without_ids_are_known_by_their_cards():
    feed = [{"player": p, "banker": b} for p, b in (("9 K", "K 8"), ("4 4", "K 9"), ("8 K", "8 Q"))]
    assert (
        read(
            [message | {"ts": at} for at, message in enumerate(sorted(feed * 3, key=feed.index))]
        ).winners
        == "PBT"
    )


def test_sides_inside_a_round_or_under_tips_are_not_taken_for_its_winners():
    nested = [
        {"w": won, "legs": [{"s": bet, "m": 5}]} for won, bet in zip(WINNERS, BETS, strict=True)
    ]
    assert read(nested, **offers(refusal(nested))[0]).winners == WINNERS
    assert "may hold tips" in refusal({"predictions": [{"winner": side} for side in BETS]})


@pytest.mark.parametrize("other", [{"#": 1}, {"type": "hand"}, {"score": "7-3"}])
def test_other_keys_of_a_round_are_neither_stakes_nor_cards(other):
    found = read({"rounds": [{"who": won} | other for won in "BPP"]})
    assert (found.winners, "not read" in found.notes) == ("BPP", False)


def test_cards_as_objects_are_read_or_else_named():
    def hand(cards, key):
        return [{key: card, f"{key}Value": 1} for card in cards]

    def played(key):
        return [{"PlayerCards": hand(["9h", "Ks"], key), "BankerCards": hand(["Kd", "8c"], key)}]

    assert read(played("CardName")).hands == ["9h Ks/Kd 8c"]
    notes = read([played("f")[0] | {"winner": "P"}] * 2).notes
    assert "'PlayerCards.f' (9h, Ks)" in notes


@pytest.mark.parametrize(
    ("text", "stakes", "payouts"),
    [
        ("winner,BetAmount,BetType\nB,10,d\nP,20,d\nT,10,p\nB,10,d", 4, 0),
        ("winner,bet,how_much\nB,P,10\nP,P,25\nP,B,10", 3, 0),
        ("winner,bet,stake,dinero\nB,P,10,-10\nP,P,25,25", 2, 2),
        ("winner,lado,cuanto\nB,P,10\nP,P,25\nP,B,10", 3, 0),
        ("winner,bet,stake,back\nB,B,10,19.5\nP,B,25,0", 2, 2),
        ("winner,bet,stake,tie_bet\nB,P,10,5\nP,P,25,5", 4, 0),
    ],
)
def test_money_that_is_not_read_is_named_with_the_option_that_reads_it(
    baccarat, text, stakes, payouts
):
    (caution,) = re.findall(".* Use .*", baccarat("check", write(text)).out)
    found = Read("shoes.txt", **offers(caution)[0]).checked.recording.stakes
    assert (found["amount"].count(), found["payout"].count()) == (stakes, payouts)


def test_cards_that_are_not_read_are_named():
    found = read("winner,x,y,z\nP,9 K,K 8,2 2\nP,4 4,5 2,3 3\n")
    assert re.search(r"look like cards.*'x' \(9 K, 4 4\).*--column player=", found.notes)


def test_a_players_payout_is_the_bettors_unless_banker_has_one_too():
    text = "player_wager,player_bet,outcome,player_payout{}\n50,Player,Tie,-50,0\n"
    for more, payouts in (("", [-5000]), (",banker_payout", [None])):
        assert read(text.format(more)).checked.recording.stakes["payout"].to_list() == payouts
