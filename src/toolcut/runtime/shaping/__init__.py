"""The project and fit stages: what a model may see of a reply, and how much of that it is shown."""
