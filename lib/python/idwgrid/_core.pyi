from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_Floats = NDArray[np.float64]
_Edges = tuple[float, float, float, float]
_Window = tuple[int, int, int, int]

__version__: str

class Model:
    power: float
    band_powers: list[float]
    smoothing: float
    neighbors: int
    radius: float | None
    ellipse: Sequence[float] | None
    min_points: int
    sectors: int
    per_sector: int
    max_gap: float | None
    anisotropy: Sequence[float] | None
    barriers: Sequence[Sequence[Sequence[float]]]
    sphere: bool
    stats: list[str]
    def check(self) -> None: ...

class Engine:
    tolerance: float
    method: str
    device: str
    threads: int
    memory: int
    def check(self) -> None: ...

class Grid:
    def __init__(
        self, west: float, north: float, cell: Sequence[float], size: Sequence[int], /
    ) -> None: ...
    @staticmethod
    def fitted(
        bounds: Sequence[float],
        extent: Sequence[float] | None,
        cell: Sequence[float] | None,
        size: Sequence[int] | None,
        snap: bool,
    ) -> Grid: ...
    @property
    def west(self) -> float: ...
    @property
    def north(self) -> float: ...
    @property
    def cell(self) -> tuple[float, float]: ...
    @property
    def size(self) -> tuple[int, int]: ...

class Raster:
    @property
    def plan(self) -> tuple[str, str, bool, str]: ...
    def read(self, window: Sequence[int], cells: NDArray[np.floating]) -> None: ...

class Interpolator:
    def __init__(
        self,
        x: _Floats,
        y: _Floats,
        names: Sequence[str],
        values: Sequence[_Floats],
        weights: _Floats,
        model: Model,
        engine: Engine,
        duplicates: str,
        /,
    ) -> None: ...
    @property
    def x(self) -> _Floats: ...
    @property
    def y(self) -> _Floats: ...
    @property
    def weights(self) -> _Floats: ...
    @property
    def names(self) -> list[str]: ...
    @property
    def values(self) -> list[_Floats]: ...
    @property
    def model(self) -> Model: ...
    @property
    def engine(self) -> Engine: ...
    def with_options(self, model: Model, engine: Engine, /) -> Interpolator: ...
    def with_values(self, names: Sequence[str], values: Sequence[_Floats], /) -> Interpolator: ...
    def on(self, grid: Grid, /) -> Raster: ...
    def at(self, x: _Floats, y: _Floats, /) -> _Floats: ...
    def predict(self, models: Sequence[Model], x: _Floats, y: _Floats, /) -> list[_Floats]: ...
    def cross_validate(
        self, models: Sequence[Model], folds: int, seed: int, /
    ) -> list[_Floats]: ...
    def best_powers(self) -> list[float]: ...

def devices() -> list[tuple[str, str, str, int, int, bool]]: ...
def bounds(x: _Floats, y: _Floats, sphere: bool, /) -> _Edges: ...
def score(observed: _Floats, predicted: _Floats, /) -> tuple[int, float, float, float]: ...

class TileJob:
    def __init__(self, *arguments: object) -> None: ...
    @staticmethod
    def check_divisible(model: Model, engine: Engine, /) -> None: ...
    @property
    def has_proxies(self) -> bool: ...
    def cut(
        self, block: _Floats, tiles: Sequence[tuple[_Window, bytes]], /
    ) -> list[tuple[_Floats, bytes]]: ...
    def read(
        self, window: _Window, points: _Floats, proxies: bytes, cells: NDArray[np.floating]
    ) -> None: ...

class Tiler:
    cuts: bytes
    blocks: int
    def __init__(self, job: TileJob, sample: _Floats, tile_points: int, /) -> None: ...
    def tiles(self, window: _Window, /) -> list[tuple[_Window, bytes, list[int]]]: ...

def blocks_holding(cuts: bytes, x: _Floats, y: _Floats, /) -> _Floats: ...
