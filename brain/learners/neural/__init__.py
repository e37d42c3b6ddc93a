"""Neural networks over a window of steps."""
