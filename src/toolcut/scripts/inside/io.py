"""The part of `io` that `csv` and `print` use."""


class StringIO:
    def __init__(self, initial_value="", newline="\n"):
        if newline not in ("", "\n"):
            raise NotImplementedError("the sandbox does not support translating line ends")
        self._pieces = [initial_value]
        self._size = len(initial_value)
        self._at = 0

    def getvalue(self):
        self._pieces = ["".join(self._pieces)]
        return self._pieces[0]

    def write(self, text):
        if not isinstance(text, str):
            raise TypeError(f"string argument expected, got '{type(text).__name__}'")
        if self._at == self._size:
            self._pieces.append(text)
        else:
            old = self.getvalue()
            self._pieces = [old[: self._at].ljust(self._at, "\0"), text, old[self._at + len(text) :]]
        self._at += len(text)
        self._size = max(self._size, self._at)
        return len(text)

    def seek(self, at):
        self._at = at
        return at

    def _read_to(self, end):
        text = self.getvalue()[self._at : end]
        self._at += len(text)
        return text

    def read(self):
        return self._read_to(self._size)

    def readline(self):
        return self._read_to(self.getvalue().find("\n", self._at) + 1 or self._size)

    def readlines(self):
        return list(self)

    def close(self):
        pass

    def __iter__(self):
        return iter(self.readline, "")

    def __enter__(self):
        return self

    def __exit__(self, *error):
        return False
