"""C sources of the firmware. They are a package only so that a wheel carries them."""
