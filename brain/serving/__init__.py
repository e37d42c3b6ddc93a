"""The wire protocol, live episodes and the caller's side."""
