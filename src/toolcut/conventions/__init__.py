"""What names mean: the one home of word lists, field names and vendors' quirks."""
