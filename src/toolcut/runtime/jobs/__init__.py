"""Work that goes on after its reply: finding it, polling it and reporting on it."""
