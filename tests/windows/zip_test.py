"""Runs the zip's idwgrid.exe under Wine. .ci/windows prepares the prefix and the variables."""

import json
import os
import pty
import select
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from osgeo import gdal

from manual import PAGES, ROOT
from pages_test import command_faults

LINUX = os.environ["IDWGRID_COMMAND"]
WINDOWS = str(Path(__file__).resolve().with_name("idwgrid"))
EXE = os.environ["IDWGRID_EXE"]
DRIVES = Path(os.environ["WINEPREFIX"]) / "dosdevices"
TOLERANCE = 1e-5
# The last byte of Windows' status for Ctrl-C, which is all that Wine passes on.
INTERRUPTED = 0x3A
SMALL = ["--value", "zinc", "--crs", "EPSG:28992", "--cell", "100"]
SLOW = ["grid", "meuse.csv", "--value", "zinc", "--cell", "0.5", "--method", "reference"]

gdal.UseExceptions()


def bands_of(path: Path) -> list[tuple[Any, Any]]:
    """Where each band lies, and its cells. There are none for what isn't a raster."""
    if path.suffix in (".png", ".csv", ".xyz", ".txt") or path.name == "samples":
        return []
    try:
        raster = gdal.OpenEx(str(path), gdal.OF_RASTER)
    except RuntimeError:
        return []
    bands = []
    for part in [gdal.Open(name) for name, _ in raster.GetSubDatasets()] or [raster]:
        for band in map(part.GetRasterBand, range(1, part.RasterCount + 1)):
            cells = band.ReadAsArray().astype(float)
            cells[cells == band.GetNoDataValue()] = np.nan
            bands.append(((part.GetGeoTransform(), part.GetProjection()), cells))
    return bands


class TestZip:
    @pytest.fixture(autouse=True)
    def _folder(self, tmp_path: Path) -> Iterator[None]:
        """It is also the drive S:, and a server's share."""
        self.folder = tmp_path
        shutil.copy(ROOT / "samples/meuse.csv", self.folder)
        links = DRIVES / "s:", DRIVES / "unc/server/share"
        for link in links:
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(self.folder)
        yield
        for link in links:
            link.unlink()

    def run_command(self, *words: str, status: int = 0, program: str = WINDOWS, **more: Any) -> str:
        done = subprocess.run([program, *words], cwd=self.folder, capture_output=True, **more)
        said = (done.stdout + done.stderr).decode(errors="replace")
        assert done.returncode == status, said
        return said

    def start(self, *words: str) -> subprocess.Popen[bytes]:
        """The end of a with block closes its input, and waits for it."""
        return subprocess.Popen(
            words, cwd=self.folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )

    def snapshot(self) -> dict[Path, bytes]:
        return {p: p.read_bytes() if p.is_file() else b"" for p in self.folder.rglob("*")}

    def wait_until(self, is_done: Callable[[], object]) -> None:
        deadline = time.monotonic() + 120
        while not is_done():
            assert time.monotonic() < deadline
            time.sleep(0.005)

    def difference(self, ours: Path, linux: Path) -> float:
        """The largest, as a share of its band's range. It must be within the tolerance."""
        worst = 0.0
        assert bands_of(linux)
        for (place, cells), (its_place, its) in zip(bands_of(ours), bands_of(linux), strict=True):
            np.testing.assert_allclose(place[0], its_place[0], rtol=1e-12)
            assert place[1] == its_place[1]
            np.testing.assert_array_equal(np.isnan(cells), np.isnan(its))
            if not np.array_equal(cells, its, equal_nan=True):
                span = np.nanmax(its) - np.nanmin(its)
                worst = max(worst, np.nanmax(abs(cells - its)) / span)
        assert worst <= TOLERANCE, ours.name
        return worst

    def check_same_map(self, *words: str, **more: Any) -> None:
        """Runs the command with the Windows program, and the plain job with Linux's."""
        self.run_command("grid", *words, *SMALL, "-o", "ours.tif", "--overwrite", **more)
        self.run_command(
            "grid", "meuse.csv", *SMALL, "-o", "linux.tif", "--overwrite", program=LINUX
        )
        self.difference(self.folder / "ours.tif", self.folder / "linux.tif")

    def in_console(self, *words: str) -> tuple[int, int]:
        """The process's id, and the terminal behind its console."""
        process, terminal = pty.fork()
        if process == 0:
            os.chdir(self.folder)
            os.execv(WINDOWS, [WINDOWS, *words])
        return process, terminal

    def read_console(self, terminal: int, until: str) -> None:
        shown = bytearray()

        def has_come() -> bool:
            if select.select([terminal], [], [], 0)[0]:
                shown.extend(os.read(terminal, 4096))
            return until.encode() in shown

        self.wait_until(has_come)

    @pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
    def test_the_manual_gives_the_maps_that_linux_does(self, page: Path) -> None:
        ours, linux = self.folder / "ours", self.folder / "linux"
        for program, folder in (WINDOWS, ours), (LINUX, linux):
            folder.mkdir()
            assert not "\n".join(command_faults(page, program, folder, with_python=False))
        assert sorted(os.listdir(ours)) == sorted(os.listdir(linux))
        rasters = [file for file in linux.iterdir() if bands_of(file)]
        assert rasters or page.parent.name != "recipes"
        for file in rasters:
            print(
                f"{file.name} differs by {self.difference(ours / file.name, file):.2g} of its range"
            )

    def test_laz_goes_both_ways(self) -> None:
        for writer, name in (WINDOWS, "ours"), (LINUX, "linux"):
            cloud = str(ROOT / "samples/surveys/lidar/west.las")
            self.run_command("normalize", cloud, "-o", f"{name} é.laz", program=writer)
        for reader, cloud, name in (
            (WINDOWS, "linux", "a"),
            (LINUX, "linux", "b"),
            (LINUX, "ours", "c"),
        ):
            words = [
                "grid",
                f"{cloud} é.laz",
                "--classes",
                "all",
                "--cell",
                "1",
                "-o",
                f"{name}.tif",
            ]
            self.run_command(*words, program=reader)
        for name in "a.tif", "c.tif":
            self.difference(self.folder / name, self.folder / "b.tif")

    def test_it_needs_no_opencl_and_no_dll_but_its_own_and_those_of_windows(self) -> None:
        programs = [EXE, *Path(EXE).parent.glob("*.dll")]
        tables = subprocess.check_output(["x86_64-w64-mingw32-objdump", "-p", *programs], text=True)
        needed = {line.split()[-1].lower() for line in tables.splitlines() if "DLL Name:" in line}
        allowed = (
            "advapi32 api-ms-win-crt-math-l1-1-0 gdi32 kernel32 libgeos_c msimg32 msvcrt ole32"
        )
        allowed += " oleaut32 shell32 shlwapi user32 ws2_32"
        assert needed - {f"{name}.dll" for name in allowed.split()} == set()
        assert "pthread" in self.run_command("devices")
        without = os.environ | {"WINEDLLOVERRIDES": "opencl=d"}
        assert "pthread" not in self.run_command("devices", env=without)
        self.check_same_map("meuse.csv", env=without)
        self.run_command(*SLOW[:4], "--device", "0", "-o", "a.tif", status=1, env=without)

    def test_another_installation_is_ignored(self) -> None:
        (self.folder / "proj.db").write_text("not a database")
        (self.folder / "header.dxf").write_text("not a header")
        names = "PROJ_LIB", "PROJ_DATA", "GDAL_DATA", "GDAL_DRIVER_PATH"
        foreign = os.environ | dict.fromkeys(names, f"Z:{self.folder}") | {"PROJ_NETWORK": "ON"}
        self.check_same_map("meuse.csv", "--to-crs", "EPSG:28992", env=foreign)
        self.run_command("contour", "ours.tif", "--interval", "200", "-o", "a.dxf", env=foreign)
        assert "$INSUNITS" in (self.folder / "a.dxf").read_text()

    @pytest.mark.parametrize("root", ["", "S:\\", "\\\\server\\share\\"])
    def test_paths_have_spaces_accents_drives_and_servers(self, root: str) -> None:
        own, start = self.folder / "Levé 測量", root + "Levé 測量\\"
        own.mkdir()
        shutil.copy(self.folder / "meuse.csv", own / "für łąkę.csv")
        shutil.make_archive(str(own / "paquet é"), "zip", own, "für łąkę.csv")
        self.check_same_map(start + "paquet é.zip")
        for name in "Höhe 1.tif", "Höhe 2.nc", "Höhe 3.gpkg", "Höhe 4.asc", "Höhe 5.zarr":
            path = start + name
            words = ["grid", start + "für łąkę.csv", *SMALL, "-o", path]
            assert name in self.run_command(*words, "--preview", path + ".png")
            self.run_command(*words, "--overwrite")
            self.run_command("grid", "meuse.csv", *SMALL, "-o", name, program=LINUX)
            self.difference(own / name, self.folder / name)
            self.run_command("contour", path, "--interval", "200", "-o", path + ".shp")
        assert not list(own.glob(".*"))

    def test_wildcards_are_expanded_only_in_inputs(self) -> None:
        header, *rows = (self.folder / "meuse.csv").read_text().splitlines(keepends=True)
        parts = {"a/1.csv": rows[:50], "a/2.CSV": rows[50:99], "b/é.csv": rows[99:]}
        for name, part in (parts | {"a/._1.csv": rows, "b/3.csvt": rows}).items():
            (self.folder / "day" / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / "day" / name).write_text(header + "".join(part))
        self.check_same_map("day\\*\\*.csv")
        self.check_same_map("day/a/?.csv", "day/b/*.csv")
        (self.folder / "zinc.txt").touch()
        self.run_command("grid", "meuse.c*", "--value", "zi*", "-o", "a.tif")
        assert "*.laz" in self.run_command("grid", "*.laz", "-o", "b.tif", status=1)

    def test_standard_input_is_read_as_bytes(self) -> None:
        table = "# \x1a\r\n" + (self.folder / "meuse.csv").read_text().replace("\n", "\r\n")
        self.check_same_map("-", "--encoding", "UTF-16", input=table.encode("utf-16"))

    def test_an_input_is_known_by_any_of_its_names(self) -> None:
        before = self.snapshot()
        for name in "MEUSE.CSV", "S:\\meuse.csv", "\\\\server\\share\\meuse.csv":
            words = ["grid", "meuse.csv", *SMALL, "--format", "GTiff", "--overwrite", "-o"]
            assert "is the input" in self.run_command(*words, name, status=2)
            assert "given twice" in self.run_command(*words, "a.tif", name, status=2)
        said = self.run_command(*words, "é.png", "--preview", "É.PNG", status=2)
        assert "is also the output" in said
        assert self.snapshot() == before

    @pytest.mark.parametrize("sharing", [0, 3, 7], ids=["nothing", "as GDAL does", "all"])
    def test_a_file_that_another_program_has_open_is_kept(self, sharing: int) -> None:
        holder = self.folder / "hold.exe"
        source = Path(__file__).with_name("hold.c")
        subprocess.run(["x86_64-w64-mingw32-gcc-posix", source, "-o", holder], check=True)
        grid = ["grid", "meuse.csv", *SMALL, "--overwrite", "-o"]
        for output, held in ("a.tif", "a.tif"), ("b.asc", "b.prj"):
            self.run_command(*grid, output)
            before = self.snapshot()
            with self.start("wine", str(holder), held, str(sharing)) as process:
                assert process.stdout
                assert process.stdout.readline().strip() == b"open"
                said = self.run_command(*grid, output, "--to-crs", "EPSG:32631", status=1)
            assert f"{held} is open in another program" in said
            assert self.snapshot() == before
            self.run_command(*grid, output, "--to-crs", "EPSG:32631")
            assert (self.folder / held).read_bytes() != before[self.folder / held]

    def test_ctrl_c_leaves_the_old_output_and_nothing_else(self) -> None:
        (self.folder / "a.tif").write_text("earlier")
        before = self.snapshot()
        process, terminal = self.in_console(*SLOW, "--overwrite", "-o", "a.tif")
        self.read_console(terminal, until="left")
        assert list(self.folder.glob(".idwgrid-*"))
        os.write(terminal, b"\x03")
        self.read_console(terminal, until="interrupted")
        assert os.waitstatus_to_exitcode(os.waitpid(process, 0)[1]) == INTERRUPTED
        assert self.snapshot() == before

    def test_the_console_shows_accents(self) -> None:
        process, terminal = self.in_console(
            "grid", "meuse.csv", "--value", "Höhełąka", "-o", "a.tif"
        )
        self.read_console(terminal, until="Höhełąka")
        os.waitpid(process, 0)

    def test_qgis_can_run_it_and_cancel_it(self) -> None:
        """With the plugin's arguments and pipes."""
        before = self.snapshot()
        asks = ["--json", "--progress", "--stop-at-eof", "-o", "a.tif"]
        with self.start(WINDOWS, *SLOW, *asks) as process:
            self.wait_until(lambda: list(self.folder.glob(".idwgrid-*")))
        assert (process.returncode, self.snapshot()) == (INTERRUPTED, before)
        with self.start(WINDOWS, *SLOW[:4], *asks) as process:
            assert process.stdout
            assert json.load(process.stdout)["points"] == 155

    def test_points_on_disk_vanish_when_it_is_killed(self) -> None:
        before = self.snapshot()
        words = [WINDOWS, "grid", "-", "--memory", "16M", "--neighbors", "4", "-o", "a.tif"]
        with self.start(*words) as process:
            assert process.stdin
            rows = "".join(f"{i % 997},{i // 997},{i % 11}\n" for i in range(3_000_000))
            process.stdin.write(rows.encode())
            self.wait_until(lambda: list(self.folder.glob(".idwgrid-*")))
            process.kill()
        self.wait_until(lambda: not list(self.folder.glob(".idwgrid-*")))
        assert self.snapshot() == before

    def test_a_format_that_is_left_out_is_named_as_such(self) -> None:
        gdal.GetDriverByName("PCIDSK").Create(str(self.folder / "a.pix"), 9, 9).FlushCache()
        grid = "grid meuse.csv --value zinc -o"
        for status, line in [
            (2, f"{grid} b.jp2"),
            (2, f"{grid} b.pix --format PCIDSK"),
            (2, "predict meuse.csv --value zinc --at meuse.csv -o b.mbtiles"),
            (1, "grid a.pix -o b.tif"),
            (1, "measure a.pix"),
            (1, f"{grid} b.tif --mask a.pix"),
        ]:
            assert "this build of idwgrid" in self.run_command(*line.split(), status=status)
