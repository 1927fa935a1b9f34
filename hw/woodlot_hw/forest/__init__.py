"""The tree engine: walkers, the scheduler that bounds them, and their path to flash."""
