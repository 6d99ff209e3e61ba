"""The frozen data that the other packages exchange."""
