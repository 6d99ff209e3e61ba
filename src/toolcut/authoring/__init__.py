"""What the author of a toolset runs: drafting, checks and reports."""
