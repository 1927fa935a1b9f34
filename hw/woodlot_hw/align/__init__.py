"""The engine's feature side: it takes samples in and tells the walkers which way splits go."""
