#!/usr/bin/env python3
"""Runs commands.txt, and compares what each command gives with what the release gave.

    replay.py PROGRAM            fails where PROGRAM differs from recorded.json
    replay.py PROGRAM --record   rewrites recorded.json; PROGRAM must be the release

Later programs may add keys and columns. Prose, times and the planner's choices are not recorded.
"""

import argparse
import array
import csv
import json
import math
import os
import re
import shlex
import shutil
import struct
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
RECORD = HERE / "recorded.json"
OLD_CONTENTS = b"an older file"

# Only the type of these is recorded.
UNSTABLE = {"method", "device", "precision", "warnings", "notes", "worst_error", "IDW_METHOD"}
UNSTABLE |= {"read", "compute", "write", "total", "TIFFTAG_SOFTWARE"}
# Numbers under these keys are interpolated, so they may move within the tolerance.
INTERPOLATED = {"cells", "mean", "columns", "residuals", "rmse", "mae", "bias", "predicted"}


def cloud() -> bytes:
    """LAS 1.2 with 20 points in hundredths, of classes 2, 9 and 5."""
    points = [(i * 1237 % 4000, i * i * 389 % 3000, i * 431 % 900) for i in range(1, 21)]
    records = [struct.pack("<3i3xB4x", *p, (2, 2, 9, 5)[i % 4]) for i, p in enumerate(points)]
    header = struct.pack("<4s20x2B68xHIIBHI20x", b"LASF", 1, 2, 227, 227, 0, 0, 20, len(points))
    header += struct.pack("<12d", 0.01, 0.01, 0.01, 5e5, 57e5, 0, 500040, 5e5, 5700030, 57e5, 9, 0)
    return header + b"".join(records)


def gdal(*words: str | Path) -> str:
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


def a_few(items: Any) -> list[Any]:
    return list(items[:: len(items) // 13 + 1])


def rounded(number: float) -> float | str:
    return "NaN" if math.isnan(number) else float(f"{number:.8g}")


def stable(value: Any) -> Any:
    if isinstance(value, list):
        return [stable(item) for item in value]
    if not isinstance(value, dict):
        return value
    kinds = {str: "a text", list: "a list", float: "a number", int: "a number"}
    return {
        key: kinds.get(type(item)) if key in UNSTABLE else stable(item)
        for key, item in value.items()
        if key != "advice"
    }


def raster(path: Path) -> dict[str, Any]:
    info = json.loads(gdal("gdalinfo", "-json", path))
    raw = path.with_name("cells.raw")
    gdal(
        "gdal_translate", "-q", "-of", "ENVI", "-ot", "Float64", "-co", "INTERLEAVE=BSQ", path, raw
    )
    values = array.array("d", raw.read_bytes())
    count = math.prod(info["size"])
    bands = []
    for index, band in enumerate(info["bands"]):
        cells = values[index * count : (index + 1) * count]
        known = [cell for cell in cells if not math.isnan(cell)]
        bands.append(
            {key: band.get(key) for key in ("type", "description", "noDataValue")}
            | {"metadata": dict.fromkeys(band.get("metadata", {}).get("", {}), True)}
            | {"mean": rounded(sum(known) / len(known)), "cells": list(map(rounded, a_few(cells)))}
        )
    codes = re.findall(r'ID\["EPSG",(\d+)\]\]$', info.get("coordinateSystem", {}).get("wkt", ""))
    structure = info["metadata"].get("IMAGE_STRUCTURE", {})
    return (
        {key: info[key] for key in ("driverShortName", "size", "geoTransform")}
        | {key: structure[key] for key in ("COMPRESSION", "LAYOUT") if key in structure}
        | {"epsg": codes, "metadata": stable(info["metadata"].get("", {})), "bands": bands}
    )


def table(path: Path) -> dict[str, list[float | str]]:
    def cell(text: str) -> float | str:
        try:
            return float(text)
        except ValueError:
            return text

    is_text = path.suffix == ".csv"
    text = path.read_text() if is_text else gdal("ogr2ogr", "-f", "CSV", "/vsistdout/", path)
    names, *rows = csv.reader(text.splitlines())
    return {name: [cell(row[i]) for row in a_few(rows)] for i, name in enumerate(names) if name}


def contents(path: Path, command: str) -> Any:
    if path.read_bytes() == OLD_CONTENTS:
        return "as it was"
    if path.suffix == ".png":
        return "a PNG" if path.read_bytes().startswith(b"\x89PNG") else "no PNG"
    if command == "validate":
        return {"residuals": list(table(path).values())}
    return {"columns": table(path)} if command == "predict" else raster(path)


def outcome(program: Path, line: str) -> dict[str, Any]:
    words = shlex.split(line)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copytree(HERE / "inputs", folder, dirs_exist_ok=True)
        shutil.copy(HERE.parents[1] / "samples" / "meuse.csv", folder)
        (folder / "cloud.las").write_bytes(cloud())
        if ">" in words:
            (folder / words[-1]).write_bytes(OLD_CONTENTS)
            del words[-2:]
        run = subprocess.run([program, *words], cwd=folder, capture_output=True, text=True)
        outputs = sorted(path for path in folder.glob("out.*") if len(path.suffixes) == 1)
        result: dict[str, Any] = {"status": run.returncode, "files": [p.name for p in outputs]}
        result |= {path.name: contents(path, words[0]) for path in outputs}
    if "--json" in words and run.returncode == 0:
        result["json"] = stable(json.loads(run.stdout))
    if words == ["devices"]:
        result["lists the host"] = bool(re.search(r"^host ", run.stdout, re.MULTILINE))
    # A sanitizer's report ends a program with the status of a refusal.
    result["sanitizer's report"] = bool(re.search("Sanitizer|runtime error:", run.stderr))
    return result | {"stderr": run.stderr}


def differences(old: Any, new: Any, margin: float, place: tuple[Any, ...] = ()) -> list[str]:
    def within(key: Any, item: Any) -> list[str]:
        return differences(old[key], item, margin, (*place, key))

    if isinstance(old, dict) and isinstance(new, dict):
        return [text for key in old for text in within(key, new.get(key, "no such key"))]
    if isinstance(old, list) and isinstance(new, list):
        if place[-1] == "residuals":  # Their columns may move, and get other names.
            if all(any(not within(i, column) for column in new) for i in range(len(old))):
                return []
        elif len(old) == len(new):
            return [text for i, item in enumerate(new) for text in within(i, item)]
    elif isinstance(old, int | float) and isinstance(new, int | float):
        if math.isclose(old, new, rel_tol=1e-12, abs_tol=margin if INTERPOLATED & {*place} else 0):
            return []
    elif old == new:
        return []
    return [f"  {'/'.join(map(str, place))}: the release gave {old!r}, and this gives {new!r}"]


def unused_flags(program: Path, lines: list[str]) -> set[str]:
    flags: set[str] = set()
    for command in ("grid", "predict", "validate", "gdal-grid"):
        text = subprocess.check_output([program, command, "--help"], text=True)
        flags.update(re.findall(r"(?<= )--?[a-z][a-z_-]*", text))
    return flags - {word.split("=")[0] for line in lines for word in line.split()}


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("program", type=lambda name: Path(name).resolve())
    parser.add_argument("--record", action="store_true")
    arguments = parser.parse_args()
    os.environ["PROJ_NETWORK"] = "OFF"
    lines = re.findall(r"^[^#\n].*", (HERE / "commands.txt").read_text(), re.MULTILINE)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        runs = pool.map(lambda line: outcome(arguments.program, line), lines)
        outcomes = dict(zip(lines, runs, strict=True))
    messages = {line: result.pop("stderr") for line, result in outcomes.items()}

    if arguments.record:
        if unused := unused_flags(arguments.program, lines):
            sys.exit(f"No command uses {', '.join(sorted(unused))}")
        rows = (f"{json.dumps(line)}:\n  {json.dumps(result)}" for line, result in outcomes.items())
        RECORD.write_text("{\n" + ",\n".join(rows) + "\n}\n")
        return 0

    recorded = json.loads(RECORD.read_text())
    if recorded.keys() != outcomes.keys():
        sys.exit("recorded.json is not the record of commands.txt")
    failures = 0
    for line, result in outcomes.items():
        # Either program may err by 1e-5 of the range: 1,726 for zinc, and at most 10 elsewhere.
        margin = 2e-5 * (1726 if "meuse" in line else 10)
        if found := differences(recorded[line], result, margin):
            print(f"idwgrid {line}", *found[:8], messages[line], sep="\n")
            failures += 1
    print(f"{len(lines) - failures} of {len(lines)} commands give what the release gave")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
