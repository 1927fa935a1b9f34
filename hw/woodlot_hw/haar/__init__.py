"""The detector: the forest's walkers, with Haar features for a source and stages for a rule."""
