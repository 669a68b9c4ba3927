"""The Sphinx extension that joins the book's tools to its build."""

import os
import re
import shutil
from html import escape, unescape
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import nbformat
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment
from sphinx.util import logging

from tools.downloads import clean_notebook
from tools.execution import run_stale, source_key
from tools.figure_html import FRAMES

MATHJAX_FILES = ("tex-chtml-full.js", "output/chtml/fonts/woff-v2")

logger = logging.getLogger(__name__)


def setup(app: Sphinx) -> dict[str, Any]:
    # Kernels inherit this. If a chapter is saved mid-build and MyST-NB runs it itself, its frames
    # then fail the build as unknown output, where widgets would have passed unnoticed.
    os.environ["INTERPOLAB_BUILD"] = "1"
    app.connect("config-inited", key_the_cache)
    app.connect("config-inited", lambda _, config: add_launch_buttons(config.html_theme_options))
    app.connect("env-before-read-docs", run_chapters)
    app.connect("html-page-context", offer_notebook, priority=100)
    app.connect("html-page-context", mend_bibliography)
    app.connect("html-page-context", drop_thebe, priority=900)
    app.connect("build-finished", write_files)
    app.connect("build-finished", write_redirect)
    return {"parallel_read_safe": True}


def key_the_cache(app: Sphinx, config: Config) -> None:
    """Give each state of the library its own cache, since MyST-NB hashes only the notebook."""
    current = Path(app.outdir).parent / "executed" / source_key(Path(app.srcdir))
    current = Path(config.nb_execution_cache_path or current)
    for folder in current.parent.glob("*"):
        if folder != current:
            shutil.rmtree(folder)
    config.nb_execution_cache_path = str(current)


def add_launch_buttons(options: dict[str, Any]) -> None:
    """Link to Binder and the repository, if _config.yml or GitHub Actions gives its address."""
    if not options.get("repository_url") and (name := os.environ.get("GITHUB_REPOSITORY")):
        server = os.environ.get("GITHUB_SERVER_URL", "https://github.com")
        options["repository_url"] = f"{server}/{name}"
    if options.get("repository_url"):
        options["use_repository_button"] = True
        options["launch_buttons"] = {
            "binderhub_url": "https://mybinder.org",
            "notebook_interface": "jupyterlab",
        }
    else:
        options["launch_buttons"] = {}


def run_chapters(app: Sphinx, env: BuildEnvironment, names: list[str]) -> None:
    chapters = [Path(env.doc2path(name)) for name in names]
    for path, seconds in run_stale(chapters, Path(app.config.nb_execution_cache_path)):
        logger.info(f"ran {path.name} in {seconds:.0f} s")


def offer_notebook(app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any) -> None:
    if page in _notebooks(app):
        context["ipynb_source"] = f"{page}.ipynb"


def mend_bibliography(
    app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any
) -> None:
    """Docutils gives the entries a role that ARIA has withdrawn, and that a list may not hold."""
    if "body" in context:
        context["body"] = context["body"].replace('role="doc-biblioentry"', 'role="listitem"')


def drop_thebe(app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any) -> None:
    """Jupyter Book always loads Thebe's scripts, twice, which throws an error on every page."""
    for kind in ("script_files", "css_files"):
        context[kind][:] = [
            file
            for file in context[kind]
            if "thebe" not in f"{file.filename} {file.attributes.get('body')}".lower()
        ]


def write_files(app: Sphinx, error: Exception | None) -> None:
    """Add the frames, the downloadable notebooks and MathJax to the site."""
    if error or app.builder.format != "html":
        return
    site, cache = Path(app.outdir), Path(app.config.nb_execution_cache_path)
    frames = site / "book" / FRAMES
    shutil.rmtree(frames, ignore_errors=True)
    frames.mkdir()
    for page in _notebooks(app):
        html = (site / f"{page}.html").read_text(encoding="utf-8")
        for image in set(re.findall(rf"{FRAMES}/\w+\.webp", html)):
            shutil.copy(cache / image, frames)
        for where in re.findall(r'data-cut-off="([^"]*)"', html):
            logger.warning(
                f"Something runs off the edge of {unescape(where)}. Shorten its title or labels, "
                "or widen a margin with panels(left=, right=, bottom=).",
                location=page,
            )
        notebook = clean_notebook(Path(app.env.doc2path(page)))
        nbformat.write(notebook, site / "_sources" / f"{page}.ipynb")

    package = find_spec("sphinx-mathjax-offline")
    assert package is not None
    assert package.origin is not None
    for name in MATHJAX_FILES:
        source = Path(package.origin).parent / "static" / "mathjax" / name
        target = site / "_static" / "mathjax" / name
        target.parent.mkdir(parents=True, exist_ok=True)
        if source.is_dir():
            shutil.copytree(source, target, dirs_exist_ok=True)
        else:
            shutil.copy(source, target)


def write_redirect(app: Sphinx, error: Exception | None) -> None:
    """The stock redirect names no icon, so browsers ask for one outside the site."""
    if error or app.builder.format != "html":
        return
    (Path(app.outdir) / "index.html").write_text(
        f'<!DOCTYPE html>\n<meta charset="utf-8">\n<title>{escape(app.config.html_title)}</title>\n'
        f'<link rel="icon" href="_static/{Path(app.config.html_favicon).name}">\n'
        f'<meta http-equiv="refresh" content="0; url={app.config.root_doc}.html">\n',
        encoding="utf-8",
    )


def _notebooks(app: Sphinx) -> list[str]:
    return [page for page, metadata in app.env.metadata.items() if "kernelspec" in metadata]
