"""Teashop: a small API on loopback, for the demo and the examples in the docs."""

from toolcut.authoring.example.shop import DESCRIPTION, KEY, SETTINGS, Teashop, teashop

__all__ = ["DESCRIPTION", "KEY", "SETTINGS", "Teashop", "teashop"]
