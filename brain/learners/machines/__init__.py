"""State machines read straight off an expert's runs."""
