"""APIs that are known only by example requests: Postman collections, HAR files and curl commands.

Each reader gives Examples, and `document` makes OpenAPI of them. That keeps their names and shapes and not their
values, because a saved value may be a secret whatever it is called.
"""
