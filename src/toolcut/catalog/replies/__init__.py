"""Planning, from the description and the settings, how a tool's replies are handled."""
