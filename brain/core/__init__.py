"""What is sensed and done, and the interfaces of policies, models and learners."""
