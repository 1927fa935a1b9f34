"""The gateware, and the layouts that it shares with the host and the firmware."""
