"""The keys of a table file, and messages for those that are wrong."""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from typing import Annotated, Any, Literal, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, Field, PlainValidator, ValidationError

from advisor.errors import did_you_mean
from advisor.game.money import parse_money, parse_percent, parse_ratio
from advisor.game.shoe import MAX_DECKS
from advisor.game.table import RebateBasis, Rounding

FORMAT = 1
MAX_BETS = 120
MAX_LINES = 40


class TableKeyError(Exception):
    """An error at one key of a table file. The loader adds the file's name."""

    def __init__(self, key: str, problem: str) -> None:
        super().__init__(f"{key}: {problem}")
        self.key, self.problem = key, problem


def _burn(given: object) -> str | int:
    if given in ("shown", "none"):
        return "shown" if given == "shown" else 0
    if type(given) is int and 0 <= given <= 52:
        return given
    raise ValueError('Use "shown", "none", or the number of cards burnt face down (0 to 52).')


Money = Annotated[int, PlainValidator(lambda given: parse_money(given))]
_small_money = partial(parse_money, most=10_000, allow_zero=True)
Percent = Annotated[Fraction, PlainValidator(parse_percent)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class CommissionKeys(_Section):
    percent: Percent = Fraction(5, 100)
    minimum: Annotated[int, PlainValidator(lambda given: _small_money(given))] = 0
    round_to: Annotated[int, PlainValidator(lambda given: parse_money(given, most=10_000))] = 1
    rounding: Rounding = "up"


class RebateKeys(_Section):
    percent: Percent = Fraction(0)
    on: RebateBasis | None = None


class LimitKeys(_Section):
    minimum: Money = 1_00
    maximum: Money = 20_000_00


class SideBetKeys(_Section):
    """Terms that `[side_bets]` sets for every side bet, and that a bet may set for itself."""

    minimum: Money | None = None
    maximum: Money | None = None
    needs_main_bet: bool | None = None
    max_share_of_main: Annotated[Fraction, PlainValidator(parse_ratio)] | None = None
    closes_after_round: Annotated[int, Field(ge=1, le=1000)] | None = None


class BetKeys(SideBetKeys):
    name: Annotated[str, Field(min_length=1, max_length=60)] | None = None
    like: str | None = None
    lines: Annotated[list[dict[str, Any]], Field(min_length=1, max_length=MAX_LINES)] | None = None
    pays: Any = None
    main: bool = False
    commission: bool = False


class TableKeys(_Section):
    format: Literal[1] = 1
    extends: str | None = None
    name: Annotated[str, Field(min_length=1, max_length=100)] = "custom"
    description: Annotated[str, Field(max_length=500)] = ""
    decks: Annotated[int, Field(ge=1, le=MAX_DECKS)] = 8
    burn: Annotated[Literal["shown"] | int, PlainValidator(_burn)] = "shown"
    cut_card: Annotated[int, Field(ge=0)] = 14
    chips: Annotated[list[Money], Field(min_length=1, max_length=9)] = [
        1_00,
        5_00,
        25_00,
        100_00,
        500_00,
    ]
    step: Money = 1
    limits: LimitKeys = LimitKeys()
    commission: CommissionKeys = CommissionKeys()
    rebate: RebateKeys = RebateKeys()
    side_bets: SideBetKeys = SideBetKeys()
    remove: list[str] = []
    bets: Annotated[dict[str, BetKeys], Field(max_length=MAX_BETS)] = {}


Model = TypeVar("Model", bound=BaseModel)


def validate(model: type[Model], document: object) -> Model:
    try:
        return model.model_validate(document)
    except ValidationError as error:
        fault = min(error.errors(), key=lambda error: error["type"] != "extra_forbidden")
    place = fault["loc"]
    key = ".".join(map(str, place))
    if fault["type"] == "extra_forbidden":
        raise TableKeyError(key, f"no such key. {_hint(model, place)}")
    if key == "format" and type(fault["input"]) is int:
        raise TableKeyError(key, f"this version reads format {FORMAT}. Upgrade baccarat-advisor.")
    if key == "bets" and fault["type"] == "too_long":
        counting = "counting those of the table that it extends"
        raise TableKeyError(key, f"a table takes up to {MAX_BETS}, {counting}. Remove some.")
    if fault["type"] == "value_error":
        raise TableKeyError(key, str(fault["ctx"]["error"]))
    if fault["type"] in ("model_type", "dict_type"):
        raise TableKeyError(key, f"should be a section. Write [{key}], with its keys below it.")
    wanted = fault["msg"].removeprefix("Input ")
    if fault["type"] == "literal_error":
        choices = fault["ctx"]["expected"].replace(" or ", ", ").replace("'", "").split(", ")
        raise TableKeyError(key, f"{wanted}. {did_you_mean(str(fault['input']), choices)}")
    raise TableKeyError(key, f"{wanted}, not {str(fault['input'])[:40]!r}.")


def _hint(model: type[BaseModel], place: Sequence[int | str]) -> str:
    section: Any = model
    for part in place[:-1]:
        is_model = hasattr(section, "model_fields")
        section = section.model_fields[part].annotation if is_model else get_args(section)[-1]
    word = str(place[-1])
    if len(place) > 1 and word in model.model_fields:
        return f"{word!r} belongs at the top of the file, above the first [section]."
    short = {"min": "minimum", "max": "maximum", "payout": "pays", "cut": "cut_card"}
    return did_you_mean(short.get(word, word), section.model_fields)
