"""The gate: every write is a run of steps, which is planned, decided on and applied here. Start at `gate.py`."""
