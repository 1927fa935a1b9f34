"""One module per board, each with a ``BOARD``. A module added here is found by itself."""
