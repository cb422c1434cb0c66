"""Sphinx's settings for `make docs`. The site's source folder is the root of the checkout."""

from __future__ import annotations

import re
import shutil
import subprocess
from pathlib import Path
from typing import Any

import sparsum

ROOT = Path(__file__).parents[2]

project, release = "Sparsum", sparsum.__version__
extensions = ["myst_parser", "breathe", "sphinx.ext.autodoc"]
root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "CONTRIBUTING.md", "docs/**"]
myst_heading_anchors = 4
default_role = "literal"
html_theme = "furo"
html_show_copyright = False

autodoc_default_options = {"members": True}
autodoc_typehints = "none"
breathe_projects = {"sparsum": ROOT / "build/docs/xml"}
breathe_default_project = "sparsum"
# Each header repeats the namespace, and each C struct has a typedef of its own name.
suppress_warnings = ["duplicate_declaration"]
breathe_domain_by_file_pattern = {"*/sparsum.h": "c"}


def sidebar(readme: str) -> str:
    """Makes the site's contents from the README's table of pages, which has a row for each part."""
    text = "\n```{toctree}\n:hidden:\n"
    for part, page in re.findall(r"^\| (?:\*\*(.+)\*\*|\[.+?\]\((\S+)\.md\))", readme, re.M):
        text += f"```\n```{{toctree}}\n:hidden:\n:caption: {part}\n" if part else f"{page}\n"
    names = "docs/site/python\ndocs/site/cpp\ndocs/site/c\nCHANGELOG\n"
    return text + f"```\n```{{toctree}}\n:hidden:\n:caption: Every name\n{names}```\n"


def headers() -> str:
    names = sorted(path.name for path in (ROOT / "include/sparsum").glob("*.hpp"))
    return "".join(f"\n{name}\n{'-' * len(name)}\n\n.. doxygenfile:: {name}\n" for name in names)


def complete(_: Any, page: str, source: list[str]) -> None:
    def unless_folder(link: re.Match[str]) -> str:
        """The site offers the files that a page links to, but cannot offer a folder."""
        return link[1] if (ROOT / page).parent.joinpath(link[2]).is_dir() else link[0]

    source[0] = re.sub(r"\[([^]]+)\]\(([\w./]+)\)", unless_folder, source[0])
    if page == root_doc:
        source[0] += sidebar(source[0])
    elif page == "docs/site/cpp":
        source[0] += headers()


def setup(app: Any) -> None:
    (ROOT / "build/docs").mkdir(parents=True, exist_ok=True)
    subprocess.run(["doxygen", "docs/site/Doxyfile"], cwd=ROOT, check=True)
    app.connect("source-read", complete)
    pages = Path(app.outdir)
    app.connect(
        "build-finished", lambda *_: shutil.copy(pages / "README.html", pages / "index.html")
    )
