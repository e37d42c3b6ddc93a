"""From what one seat may know to a percept, with each legal call or card described."""
