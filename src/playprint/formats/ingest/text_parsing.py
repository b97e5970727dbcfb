"""What a column of text spells: numbers, flags, vectors or labels."""

import unicodedata
from collections.abc import Callable, Iterable

import pyarrow as pa
import pyarrow.compute as pc

from playprint.formats.ingest import cells
from playprint.formats.source import abridged
from playprint.support.errors import PlayprintError

Fault = Callable[[int, str], PlayprintError]

FEW_VALUES = 32
SAMPLE_ROWS = 2000
_NO_VALUE = pa.array(["", "-", "na", "n/a", "#n/a", "nan", "null", "none"])
_TRUE, _FALSE = pa.array(["true", "yes"]), pa.array(["false", "no"])
_SPACES = "[ '\u00a0\u202f]"
_EXPONENT = r"(e[+-]?\d+)?"
_WITH_POINT = rf"^[+-]?((\d+|[1-9]\d{{0,2}}((,|{_SPACES})\d{{3}})+)(\.\d*)?|\.\d+|inf|infinity){_EXPONENT}$"
_WITH_COMMA = rf"^[+-]?((\d+|[1-9]\d{{0,2}}((\.|{_SPACES})\d{{3}})+)(,\d*)?|,\d+|inf|infinity){_EXPONENT}$"


def clean_labels(column: pa.Array) -> pa.Array:
    """Return text without outer spaces, with accents in one form, and with empty cells as nulls."""
    encoded = pc.dictionary_encode(column.cast(pa.string()))
    tidy = [
        unicodedata.normalize("NFC", label).strip(" \t\r\n\0\u00a0")
        for label in encoded.dictionary.to_pylist()
    ]
    return pa.array([label or None for label in tidy], pa.string()).take(encoded.indices)


def parse(texts: pa.Array, fault: Fault, labels_allowed: bool, decimal_commas: bool = False) -> pa.Array:
    """Return the values that the cells spell.

    Text among what are plainly measurements is a fault, unless `labels_allowed`. `decimal_commas` says that the
    file's other columns have those, which settles numbers such as 1.200 and 1,200.
    """
    may_be_thousands = _are_grouped_by_points(texts)
    if may_be_thousands and not (decimal_commas or labels_allowed) and not _has_several_points(texts):
        _refuse_ambiguous_points(texts, fault)
    if not (may_be_thousands and decimal_commas) and (numbers := _plain_numbers(texts)) is not None:
        return numbers
    labels = clean_labels(texts)
    lowered = pc.utf8_lower(pc.utf8_normalize(labels, "NFKC"))
    lowered = pc.replace_substring(lowered, "\u2212", "-")
    values = pc.if_else(pc.is_in(lowered, _NO_VALUE), None, lowered)
    if labels.null_count == len(labels):
        return pa.nulls(len(labels))
    if values.null_count == len(values):
        return labels
    if _all(pc.match_substring_regex(values, cells.VECTOR_START)):
        are_names = not _all(pc.starts_with(values, "[")) and (labels_allowed or _are_codes(labels))
        vectors = None if are_names else cells.lists(pc.if_else(values.is_valid(), labels, None))
        return labels if vectors is None else vectors
    digits = pc.if_else(pc.is_in(values, _TRUE), "1", pc.if_else(pc.is_in(values, _FALSE), "0", values))
    if _all(pc.not_equal(digits, values)):
        return digits.cast(pa.bool_())

    with_point, with_comma = (pc.match_substring_regex(digits, form) for form in (_WITH_POINT, _WITH_COMMA))
    if _all(with_point) and not (decimal_commas and _all(with_comma)):
        if _all(with_comma) and not labels_allowed:
            _refuse_ambiguous_commas(digits, fault)
        return _plain_numbers(pc.replace_substring_regex(digits, f",|{_SPACES}", ""))
    if _all(with_comma):
        ungrouped = pc.replace_substring_regex(digits, rf"\.|{_SPACES}", "")
        return _plain_numbers(pc.replace_substring(ungrouped, ",", "."))
    if not labels_allowed:
        _refuse_stray_text(labels, digits, max(with_point, with_comma, key=_count), fault)
    return labels


def _plain_numbers(texts: pa.Array) -> pa.Array | None:
    # Arrow would read 0x10 as sixteen, and a log's hexadecimal values are names.
    if pc.any(pc.match_substring(texts[:1000], "x", ignore_case=True)).as_py():
        return None
    for kind in pa.int64(), pa.uint64(), pa.float64():
        try:
            return texts.cast(kind)
        except pa.ArrowInvalid:
            continue
    return None


def has_decimal_commas(columns: Iterable[pa.Array]) -> bool:
    """Whether some of a file's columns can only have decimal commas, and none can only have points."""
    marks = set()
    for column in columns:
        sample = column[:SAMPLE_ROWS]
        numbers = sample.filter(pc.match_substring_regex(sample, r"\d"))
        if len(numbers):
            marks.add(
                tuple(_all(pc.match_substring_regex(numbers, form)) for form in (_WITH_POINT, _WITH_COMMA))
            )
    return (False, True) in marks and (True, False) not in marks


def _are_grouped_by_points(texts: pa.Array) -> bool:
    """Whether there are points, and each could part thousands."""
    pointed = texts.filter(pc.match_substring(texts, "."))
    form = r"^[+-]?[1-9]\d{0,2}(\.\d{3})+$"
    return len(pointed) > 0 and all(
        _all(pc.match_substring_regex(part, form)) for part in (pointed[:20], pointed)
    )


def _has_several_points(texts: pa.Array) -> bool:
    return bool(pc.max(pc.count_substring(texts, ".")).as_py() > 1)


def _refuse_ambiguous_points(texts: pa.Array, fault: Fault) -> None:
    """A program that writes 14.000 for fourteen would not write 900 beside it."""
    padded = pc.match_substring_regex(texts, r"^[^.]*\.\d\d0$")
    if pc.any(padded).as_py() and pc.any(pc.match_substring_regex(texts, r"^[+-]?[1-9]\d*$")).as_py():
        row = pc.index(padded, True).as_py()
        value = texts[row].as_py()
        raise fault(
            row,
            f"{value!r} could be {value.replace('.', '')} or {float(value):g}. "
            "Save numbers with no thousands separator.",
        )


def _are_codes(labels: pa.Array) -> bool:
    """A few tuples of whole numbers, such as (0, 1) for up, are as good as names."""
    distinct = pc.unique(labels.drop_null())
    return (
        len(distinct) <= FEW_VALUES
        and not pc.any(pc.match_substring_regex(distinct, r"\.|\d,\d+[,;] ")).as_py()
    )


def _refuse_ambiguous_commas(values: pa.Array, fault: Fault) -> None:
    row = pc.index(pc.match_substring(values, ","), True).as_py()
    if row >= 0:
        value = values[row].as_py()
        raise fault(
            row,
            f"{value!r} could be {value.replace(',', '')} or {value.replace(',', '.')}. "
            "Save numbers with a decimal point and no thousands separator.",
        )


def _refuse_stray_text(labels: pa.Array, values: pa.Array, is_number: pa.Array, fault: Fault) -> None:
    """Keys 1, 2, W and cards 9, 10, J are labels. One word among fractions or many numbers is a slip."""
    numbers = pc.unique(values.filter(is_number))
    is_measurement = len(numbers) > FEW_VALUES or pc.any(pc.match_substring_regex(numbers, "[.,]")).as_py()
    if is_measurement and _count(is_number) > _count(pc.invert(is_number)):
        row = pc.index(is_number, False).as_py()
        raise fault(
            row,
            f"{abridged(labels[row].as_py())} is not a number like the rest of the column. "
            "Correct or empty the cell; if the column holds labels, name it in --discrete.",
        )


def _all(flags: pa.Array) -> bool:
    return bool(pc.all(flags).as_py())


def _count(flags: pa.Array) -> int:
    return int(pc.sum(flags).as_py() or 0)
