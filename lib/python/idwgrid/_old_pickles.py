"""What pickles of version 0.1.0 look for in `_core`. They hold fields instead of words."""

from types import SimpleNamespace
from typing import Any

from . import _core
from ._options import words_from


def _surface(*arguments: Any) -> _core.Surface:
    x, y, names, values, weights, model, engine, duplicates = arguments
    fields = vars(model) | vars(engine) | {"distance": "sphere" if model.sphere else "planar"}
    # The other fields have 0 for "not set".
    given = {name: each for name, each in fields.items() if each or name in ("power", "tolerance")}
    settings = _core.Settings(words_from(given), _core.Job.grid, None, model.barriers)
    return _core.Surface(x, y, names, values, weights, settings, duplicates, model.band_powers)


vars(_core).update(Model=SimpleNamespace, Engine=SimpleNamespace, Interpolator=_surface)
