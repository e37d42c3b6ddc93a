"""Tables as people save them: a step to a row."""
