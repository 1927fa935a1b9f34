"""The integer front ends, shared by training and the golden model."""
