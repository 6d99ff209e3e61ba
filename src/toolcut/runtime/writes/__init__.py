"""The gate stage: staging a write, getting a decision, and running it at most once."""
