"""The toolbox: each algorithm once, knowing no learner."""
