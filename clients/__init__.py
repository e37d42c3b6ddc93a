"""The built-in games. Each registers as a plugin and uses only the public API."""
