"""The names of local files in output that is passed on, which must not show where the author keeps them."""

import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from toolcut.common.repository import find_repository_or_folder


def name_files(files: Iterable[str]) -> dict[str, str]:
    """A relative name for each file, and a different one for different files. A URL is its own name."""
    names = {file: file for file in files}
    paths = {file: Path(os.path.abspath(file)) for file in names if "://" not in file}
    depths = {path: len(path.relative_to(_base_folder(path)).parts) for path in paths.values()}
    while clashing := _find_clashes(depths):
        for path in clashing:
            depths[path] += 1
    return names | {file: _tail(path, depths[path]) for file, path in paths.items()}


def _base_folder(path: Path) -> Path:
    """The working folder if the file is in it, else the file's repository, else the file's own folder."""
    working, home = Path.cwd(), Path.home()
    # From the root, or from above the home folder, a relative path tells as much as an absolute one.
    if working in path.parents and working != working.parent and working not in home.parents:
        return working
    return find_repository_or_folder(path)


def _find_clashes(depths: dict[Path, int]) -> list[Path]:
    """The files that share a name and can take one more folder. One in the working folder keeps its true path."""
    tails = {path: _tail(path, depth) for path, depth in depths.items()}
    uses = Counter(tails.values())
    return [
        path
        for path, tail in tails.items()
        if uses[tail] > 1 and depths[path] < len(path.parents) and Path.cwd() / tail != path
    ]


def _tail(path: Path, depth: int) -> str:
    return "/".join(path.parts[-depth:])
