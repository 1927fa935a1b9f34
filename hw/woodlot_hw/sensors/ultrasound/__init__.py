"""A pulsed ultrasonic radar: from the pins of a transmitter and three ADCs to features."""

from .front_end import Ultrasound

__all__ = ["Ultrasound"]
