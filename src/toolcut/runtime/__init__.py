"""The one call path: validate, bind, gate, claim, send, classify, shape."""
