"""Front ends that turn a sensor's pins into frames of features."""
