"""The manual's pages, and the code on them. Run as a program, it joins their C++ into one file.

Usage: manual.py OUTPUT.cpp
"""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "samples/README.md", *sorted(DOCS.rglob("*.md"))]

# The commands that no test of the manual runs: the page, how the command starts, and the reason.
LEFT_OUT = [
    ("docs/install.md", "", "They install, and .ci/package tries the result."),
    ("README.md", ("samples/run", "tests/run"), "They build and test, and .ci/run runs them."),
    ("samples/README.md", "cmake", "They need an installed library; .ci/package does the same."),
    ("docs/contributing/benchmarks.md", "", "They take minutes, and need real data and peers."),
    ("docs/contributing/testing.md", "", "They build or run the tests themselves."),
    ("docs/contributing/start.md", "", "They build or run the tests themselves."),
    ("docs/qgis.md", "qgis_process", "They need QGIS, so tests/qgis/provider_test.py runs them."),
]


def blocks(page: Path, language: str) -> list[str]:
    text = page.read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def commands(page: Path) -> list[str]:
    """Those of the sh blocks, and the indented calls of idwgrid, in the page's order."""
    pattern = r"^```(\w*)\n(.*?)^```|^    (idwgrid (?:\\\n|[^\n])*)"
    found = re.findall(pattern, page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)
    script = "\n".join(code if kind == "sh" else indented for kind, code, indented in found)
    return [line for line in script.replace("\\\n", "").splitlines() if line.strip()]


def is_left_out(page: Path, command: str) -> bool:
    return any(page == ROOT / name and command.startswith(start) for name, start, _ in LEFT_OUT)


def cpp_program() -> str:
    """Each block is a function whose free names are the members of StandIns."""
    includes, examples, calls = {'#include "stand_ins.hpp"'}, [], []
    for page in PAGES:
        for block in blocks(page, "cpp"):
            includes.update(re.findall(r"^#include .*", block, re.MULTILINE))
            body = re.sub(r"^#include .*", "", block, flags=re.MULTILINE)
            name, line = f"Example{len(calls)}", page.read_text("utf-8").split(block)[0].count("\n")
            code = f'#line {line + 1} "{page}"\n{body}'
            examples.append(f"struct {name} : StandIns {{ void run() {{\n{code}}} }};")
            calls.append(f'  run_example<{name}>("{page.name}:{line + 1}");')
    return "\n".join([*sorted(includes), *examples, "int main() {", *calls, "}\n"])


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(cpp_program(), encoding="utf-8")
