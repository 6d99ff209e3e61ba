"""toolcut's own tools, and which of them a model is shown."""
