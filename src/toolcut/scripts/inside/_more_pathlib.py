"""What `pathlib` lacks. Its own Path reaches no file."""

from pathlib import Path

__all__ = ["PurePath", "PurePosixPath"]

PurePath = PurePosixPath = Path
