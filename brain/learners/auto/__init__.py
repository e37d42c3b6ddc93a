"""The default learner: derived features, memory, a decision and parameters, as one program."""
