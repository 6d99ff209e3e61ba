"""The git repository that a file lies in."""

import os
from pathlib import Path


def find_repository_or_folder(file: Path) -> Path:
    """The file's repository, or else its own folder.

    The root and the home folder do not count, even as repositories (of dotfiles): they hold every file that a user has.
    """
    folders = (folder for folder in file.parents[:-1] if folder != Path.home())
    return next((folder for folder in folders if os.path.exists(folder / ".git")), file.parent)
