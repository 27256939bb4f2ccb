import enum
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

_Floats = NDArray[np.float64]
_Edges = tuple[float, float, float, float]
_Lines = Sequence[Sequence[Sequence[float]]]
_Window = tuple[int, int, int, int]
_Fitted = tuple[Sequence[float], Sequence[float], str | None]

__version__: str
surveyed_height_error: float

class Job(enum.Enum):
    grid = ...
    predict = ...
    validate = ...

class Settings:
    fits_power: bool
    on_sphere: bool
    merges: bool
    keeps: bool
    clamp: tuple[float, float]
    verify: int
    missing: list[float]
    arguments: tuple[Any, ...]
    def __init__(
        self,
        words: Mapping[str, str],
        job: Job,
        units: tuple[str, bool, float] | None,
        barriers: _Lines,
        fixed: Sequence[tuple[_Lines, float]] = (),
        breaklines: _Lines = (),
        flats: Sequence[tuple[_Lines, float]] = (),
    ) -> None: ...

def option_rows(job: Job, /) -> list[tuple[str, str, str, str, str, bool, bool]]: ...
def default_words() -> dict[str, str]: ...
def with_input_defaults(
    words: Mapping[str, str], has_cloud: bool, is_ground: bool, has_contours: bool, /
) -> dict[str, str]: ...
def combinations(words: Mapping[str, str], /) -> list[dict[str, str]]: ...

class Grid:
    west: float
    north: float
    cell: tuple[float, float]
    size: tuple[int, int]
    def __init__(
        self, west: float, north: float, cell: Sequence[float], size: Sequence[int], /
    ) -> None: ...

class Raster:
    plan: tuple[str, str, bool, str]

class Surface:
    x: _Floats
    y: _Floats
    weights: _Floats
    values: list[_Floats]
    settings: Settings
    points: tuple[Any, ...]
    def __init__(
        self,
        x: _Floats,
        y: _Floats,
        names: Sequence[str],
        values: Sequence[_Floats],
        weights: _Floats,
        settings: Settings,
        duplicates: str,
        powers: Sequence[float],
        lines: Sequence[_Floats] = (),
        /,
    ) -> None: ...
    def with_values(self, names: Sequence[str], values: Sequence[_Floats], /) -> Surface: ...
    def validate(
        self,
        choices: Sequence[Settings],
        heights: _Floats,
        groups: _Floats,
        checks: Sequence[_Floats],
        /,
    ) -> tuple[list[tuple[Any, ...]], list[_Floats], list[tuple[Any, ...]]]: ...

class Pipeline:
    bands: list[str]
    notes: list[str]
    fitted: _Fitted
    def __init__(
        self,
        readings: Surface,
        covariate: _Floats,
        earlier: _Fitted,
        fits_power: bool,
        fits_on_all: bool,
        cells: Grid | None,
        /,
    ) -> None: ...
    def on(self, grid: Grid, /) -> Raster: ...
    def read(
        self,
        raster: Raster,
        window: _Window,
        cells: NDArray[np.floating],
        covariate: Callable[[_Floats, _Floats], _Floats],
        verified: int,
        kept: NDArray[np.bool_] | None,
    ) -> float | None: ...
    def at(self, x: _Floats, y: _Floats, heights: _Floats, /) -> _Floats: ...

class KeptRows:
    targets: int
    entries: int
    @staticmethod
    def on(pipeline: Pipeline, grid: Grid, /) -> KeptRows: ...
    @staticmethod
    def at(pipeline: Pipeline, x: _Floats, y: _Floats, /) -> KeptRows: ...
    def apply(self, values: Sequence[_Floats], results: _Floats) -> None: ...
    def copy_rows(
        self, starts: NDArray[np.intc], columns: NDArray[np.intc], weights: _Floats
    ) -> None: ...

def sample(
    values: _Floats, transform: Sequence[float], in_degrees: bool, x: _Floats, y: _Floats, /
) -> _Floats: ...
def devices() -> list[tuple[str, str, str, int, int, bool]]: ...
def bounds(x: _Floats, y: _Floats, settings: Settings, /) -> _Edges: ...
def are_contours(
    x: _Floats, y: _Floats, values: Sequence[_Floats], lines: Sequence[_Floats], /
) -> bool: ...
def check_points(
    facts: object, summarise: Callable[[Any], list[_Floats]], scope: str, /
) -> tuple[Any, _Floats, bool, list[str], tuple[float, float, str] | None]: ...
def digest(
    x: _Floats, y: _Floats, values: Sequence[_Floats], weights: _Floats, mends: object, /
) -> _Floats: ...
def mended(
    x: _Floats, y: _Floats, values: Sequence[_Floats], weights: _Floats, mends: object, /
) -> tuple[_Floats, list[_Floats]]: ...
def degree_axis(name: str, /) -> str: ...
def quantity_named(name: str, /) -> str: ...
def check_lines(
    settings: Settings, points: Sequence[float], heights: _Floats, unplaced: Sequence[str], /
) -> None: ...
def check_near(
    settings: Settings, points: Sequence[float], targets: Sequence[float], what: str, /
) -> None: ...
def check_covariate(column: _Floats, raster: _Floats, name: str, /) -> None: ...

class Heights:
    def converted(
        self, x: _Floats, y: _Floats, z: _Floats, crs: str, file: str, /
    ) -> _Floats | None: ...

class ReadOptions:
    missing: list[float]
    finds_missing: bool
    value_scale: float
    value_offset: float
    def __init__(self, words: Sequence[tuple[str, str]], /) -> None: ...

_Typed = Sequence[tuple[str, bool]]

def reading_options() -> list[tuple[str, bool]]: ...
def kind_of_file(file: str, /) -> str: ...
def refuse_non_table(file: str, /) -> None: ...
def survey(
    files: Sequence[str],
    kinds: Sequence[str],
    read_other: Callable[[int], object],
    options: ReadOptions,
    extras: Sequence[str],
    target: str,
    heights: Heights | None,
    purpose: Sequence[str],
) -> dict[str, Any]: ...
def places_in(
    file: object, options: ReadOptions, /
) -> tuple[_Floats, _Floats, str, bool, list[str]]: ...
def dates_of(entries: Sequence[str], /) -> list[int]: ...
def choose_values(features: object, options: ReadOptions, /) -> list[int]: ...
def choose_coordinates(fields: _Typed, options: ReadOptions, file: str, /) -> tuple[int, int]: ...
def find_column(names: Sequence[str], choice: str, file: str, /) -> int: ...
def cloud_described(
    file: str, /
) -> tuple[int, str, tuple[str, float], list[str], dict[str, int]]: ...
def cloud_part(
    file: str, options: ReadOptions, first: int, last: int, /
) -> tuple[list[_Floats], list[int], list[int]]: ...
def means_ground(files: Sequence[str], tallies: Sequence[Sequence[Sequence[int]]], /) -> bool: ...

class Summary:
    count: int
    bounds: _Edges
    def __add__(self, more: Summary, /) -> Summary: ...

def summaries(table: _Floats, /) -> list[Summary]: ...
def as_readings(settings: Settings, table: _Floats, /) -> _Floats: ...
def fitting_sample(bands: Sequence[Summary], table: _Floats, /) -> _Floats: ...

class Chain:
    merges: bool
    is_open: bool
    changes_points: bool
    changes_results: bool
    bands: list[str]
    fitted: _Fitted
    without_points: list[float]
    def __init__(
        self,
        settings: Settings,
        names: Sequence[str],
        readings: Sequence[Summary],
        fitted: _Fitted,
        cells: Grid | None,
        /,
    ) -> None: ...
    def warn(self) -> None: ...
    def buckets(self, count: int, table: _Floats, /) -> _Floats: ...
    def merged(self, table: _Floats, /) -> _Floats: ...
    def parts_of(self, table: _Floats, /) -> _Floats: ...
    def fit(self, settings: Settings, sample: _Floats, /) -> _Fitted: ...
    def back(
        self, parts: NDArray[np.floating], covariate: _Floats, cells: NDArray[np.floating]
    ) -> None: ...
    def tile_job(
        self, grid: Grid, anywhere: bool, parts: Sequence[Summary], part: int, /
    ) -> TileJob: ...

class TileJob:
    has_far_pieces: bool
    def blocks_holding(self, cuts: bytes, table: _Floats, /) -> _Floats: ...
    def tiles_holding(self, tiles: Sequence[_Window], places: _Floats, /) -> _Floats: ...
    def cut(
        self, block: _Floats, tiles: Sequence[tuple[_Window, bytes, bool]], /
    ) -> list[tuple[_Floats, bytes]]: ...
    def read(
        self,
        window: _Window,
        places: _Floats | None,
        points: _Floats,
        proxies: bytes,
        cells: NDArray[np.floating],
    ) -> None: ...
    def condensed(self, cell: tuple[int, int], table: _Floats, /) -> _Floats: ...
    def verify(
        self,
        settings: Settings,
        cell: tuple[int, int],
        few: _Floats,
        found: float,
        is_float: bool,
        band: int,
        /,
    ) -> float: ...

class Tiler:
    cuts: bytes
    blocks: int
    most_points: float
    def __init__(self, job: TileJob, sample: _Floats, tile_points: int, /) -> None: ...
    def tiles(self, window: _Window, /) -> list[tuple[_Window, bytes, bool, list[int]]]: ...

def grid_around(bounds: Sequence[float], on_sphere: bool, /) -> Grid: ...
def spread_cells(grid: Grid, window: _Window, count: int, /) -> list[int]: ...
def site_of(digest: _Floats, /) -> tuple[_Edges, float, float]: ...
def utm_code(longitude: float, latitude: float, /) -> int: ...
def moved_line(
    way: object, x: _Floats, y: _Floats, z: _Floats, metres: float, /
) -> list[tuple[_Floats, ...]]: ...
def hull(x: _Floats, y: _Floats, geographic: bool, settings: Settings, /) -> _Floats: ...
def mask_extent(
    shells: Sequence[_Floats],
    points: Sequence[float],
    geographic: bool,
    settings: Settings,
    ways: tuple[object, object] | None,
    /,
) -> tuple[_Edges, float]: ...
def moved_polygons(
    shells: Sequence[_Floats],
    holes: Sequence[_Floats],
    grid: Grid,
    to_grid: object,
    from_grid: object,
    /,
) -> tuple[list[_Floats], list[_Floats]]: ...
def blank_outside(
    shells: Sequence[_Floats],
    holes: Sequence[_Floats],
    grid: Grid,
    geographic: bool,
    cells: NDArray[np.float32],
    /,
) -> None: ...
def grid_over(
    settings: Settings,
    covered: Sequence[float],
    points: Sequence[float],
    count: int,
    bands: int,
    in_degrees: bool,
    /,
) -> Grid: ...

_Plan = tuple[str, str, bool, str]

def fill_holes(
    cells: _Floats, transform: Sequence[float], settings: Settings, fills_outer: bool, /
) -> _Plan | None: ...
def patch_in(
    cells: _Floats, transform: Sequence[float], surface: Pipeline, blend: float | None, /
) -> _Plan: ...
def refuse_undeclared_nodata(least: float, /) -> None: ...
