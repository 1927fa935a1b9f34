"""The quad SPI flash controller: bursts for the engine, raw commands for the firmware."""
