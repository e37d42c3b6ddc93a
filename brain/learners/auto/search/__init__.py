"""The search for derived features and registers."""
