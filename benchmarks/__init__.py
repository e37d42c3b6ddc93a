"""Speed, memory and accuracy, measured. `python -m benchmarks` runs those of speed and memory."""
