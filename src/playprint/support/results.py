"""What every result of a public function can do."""

from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from playprint.support import upcalls
from playprint.support.arrays import Array
from playprint.support.extras import extra

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Result:
    def to_json(self) -> str:
        """Return what `--json` prints: one object, with null for whatever is undefined."""
        return msgspec.json.encode(self, enc_hook=_as_json).decode()

    def to_frame(self) -> Any:
        """Return its main table as a pandas data frame."""
        return extra("pandas", "pandas").DataFrame(upcalls.presenter_of(self).rows())

    def figure(self) -> "Figure":
        """Return its main figure. Matplotlib's `savefig` writes that as PDF, SVG or PNG."""
        figure: Figure = upcalls.presenter_of(self).main_figure()
        return figure

    def _repr_html_(self) -> str | None:
        html: str | None = upcalls.presenter_of(self).for_notebook()
        return html


def _as_json(value: Array | np.generic) -> Any:
    # Row by row, so that a large matrix never exists as Python numbers all at once.
    return list(np.asarray(value)) if value.ndim > 1 else value.tolist()
