"""What the shapes of a percept suggest: points, lists and the geometry between them."""
