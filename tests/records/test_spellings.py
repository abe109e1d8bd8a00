import pytest

from advisor.game.cards import CARDS
from advisor.game.rules import WINNERS
from advisor.records.vocabulary import BAD_CARD, read_hand, read_winner

WORDS = {
    "banker": "B|b|BANKER|banker win|Banco|banko|bankerSuper6|Banker (6)|"
    "庄|莊|庄赢|뱅커|バンカー|Ｂ",
    "player": "P|Player wins|punto|Ponto|playerNatural|PLAYER_WIN|闲|閒|플레이어|プレイヤー",
    "tie": "T|tie|draw|égalité|EGALITE|egalité|和|和局|타이|무승부|タイ|引き分け",
    None: "|1|bp|B3|player pair|banker loses|no tie|banker or player|bnaker|win",
}


@pytest.mark.parametrize(
    ("text", "winner"), [(text, winner) for winner in WORDS for text in WORDS[winner].split("|")]
)
def test_winners(text, winner):
    assert read_winner(text) == (WINNERS.index(winner) if winner else None)


@pytest.mark.parametrize(
    ("text", "cards"),
    [
        ("10 T t", "T T T"),
        ("0D 0", "Td 0"),
        ("1,A,a", "A A A"),
        ("11-12-13", "J Q K"),
        ("9.0 10.0", "9 T"),
        ("♠K h9 10♦", "Ks 9h Td"),
        ("K ♠ 9 ♥", "Ks 9h"),
        ("♠ K ♥ 9", "Ks 9h"),
        ("Q♥️", "Qh"),
        ("Kh9s10d", "Kh 9s Td"),
        ("['K', '4']", "K 4"),
        ("Ace of Spades, ten of hearts", "As Th"),
        ("2 of clubs", "2c"),
        ("K 9 NA", "K 9"),
        ("K 9 x", "K 9"),
        ("[9, 0, -1]", "9 0"),
        ("9-0-1", "9 0 A"),
        ("null", ""),
        ("-", ""),
    ],
)
def test_cards(text, cards):
    assert " ".join(str(CARDS[code]) for code in read_hand(text)) == cards


@pytest.mark.parametrize("text", ["Z", "9.5", "K x 9", "Kx", "joker", "K ?"])
def test_what_is_no_card(text):
    assert BAD_CARD in read_hand(text)
