"""Work on plain JSON Schema: resolving, simplifying, validating and repairing."""
