"""The bind stage: from a model's arguments to checked inputs and an encoded request."""
