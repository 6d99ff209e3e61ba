"""The command line's exit codes."""

FAILED = 1
BAD_USAGE = 2
LEFT_STAGED = 3
