"""Case-based learners: they keep the expert's steps, and answer from the most similar ones."""
