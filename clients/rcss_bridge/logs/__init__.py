"""Lessons from what players were heard to do: proxy logs, match logs and the live proxy."""
