"""Excel's workbooks. Each sheet is read as the CSV file that it would be saved as."""

import csv
import io
import warnings
import zipfile
from collections.abc import Callable, Iterable
from contextlib import closing
from functools import partial
from pathlib import Path

from playprint.formats.options import ReadOptions
from playprint.formats.readers import delimited
from playprint.formats.source import Source
from playprint.support.errors import PlayprintError
from playprint.support.extras import extra

MOST_BYTES = 2**28
MOST_CELLS = 20_000_000


def read(path: Path, options: ReadOptions) -> dict[str, Callable[[], Source]]:
    openpyxl = extra("openpyxl", "excel")
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
                raise ValueError(f"it unpacks to over {MOST_BYTES >> 20} MB, which is the limit")
        with path.open("rb") as file, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of styles and extensions, which do not matter here
            with closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book:
                for sheet in book.worksheets:
                    sheet.reset_dimensions()  # many programs state them wrongly
                texts = {sheet.title: _as_csv(sheet.values) for sheet in book.worksheets}
    except OSError:
        raise
    except Exception as error:  # a damaged workbook raises whatever the XML parser or openpyxl does
        raise PlayprintError(f"{path} is not a readable workbook ({error}). Save it as CSV.") from error
    return {
        title: partial(delimited.parse, f"{path}, sheet {title}", text, options, separators=",")
        for title, text in texts.items()
    }


def _as_csv(rows: Iterable[tuple[object, ...]]) -> str:
    kept: list[tuple[object, ...]] = []
    width = 0
    for row in rows:
        kept.append(row)
        width = max(width, len(row))
        if len(kept) * max(width, 1) > MOST_CELLS:
            raise ValueError(f"a sheet has over {MOST_CELLS:,} cells, which is the limit")
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([*row, *[None] * (width - len(row))] for row in kept)
    return text.getvalue()
