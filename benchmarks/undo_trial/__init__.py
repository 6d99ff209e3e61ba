"""Ordinary writes and their undo, on two real servers that the rules were not developed on."""
