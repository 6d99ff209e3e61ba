"""What changed for the selected tools between two versions of a toolset or of its description."""

from toolcut.authoring.diff.changes import Change, Diff
from toolcut.authoring.diff.compare import diff, snapshot
from toolcut.authoring.diff.snapshots import Snapshot

__all__ = ["Change", "Diff", "Snapshot", "diff", "snapshot"]
