"""Runs the commands of the manual's lessons, and looks in their output for what the pages show.

Usage: pages_test.py IDWGRID
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DOCS = ROOT / "docs"


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def run_page(page, program, folder):
    """Returns all that its commands print."""
    (folder / "samples").symlink_to(ROOT / "samples")
    script = "".join(blocks(page, "sh"))
    assert "idwgrid " in script, f"{page} has no command"
    path = f"{Path(program).resolve().parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["sh", "-ec", script],
        cwd=folder,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, f"{page}:\n{done.stderr}"
    return done.stdout + done.stderr


def check_lessons(program):
    pages = [DOCS / "getting-started.md", DOCS / "choosing.md", *sorted(DOCS.glob("recipes/*.md"))]
    for page in pages:
        with tempfile.TemporaryDirectory() as folder:
            said = run_page(page, program, Path(folder))
        for line in "".join(blocks(page, "text")).splitlines():
            assert line.strip() in said, f"{page} shows\n{line}\nand its commands print\n{said}"


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def check_links():
    broken = []
    for page in [ROOT / "README.md", ROOT / "samples/README.md", *DOCS.rglob("*.md")]:
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page}: {name}#{anchor}")
    assert not broken, "\n".join(broken)


if __name__ == "__main__":
    check_links()
    check_lessons(sys.argv[1])
