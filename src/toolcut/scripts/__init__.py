"""Scripts: Python in which each tool is a function. A run plans its writes, and one approval covers them all."""
