"""The page stage: finding the list in a reply, and the way to its next page."""
