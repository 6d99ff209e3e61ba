"""Taking a job back, as the driver of another run."""
