"""Haar cascades in integers, as OpenCV evaluates them: shared by training and the golden model."""
