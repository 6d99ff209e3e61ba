"""The inverse of a write: its forecast before approval, and the request that takes the write back afterwards."""
