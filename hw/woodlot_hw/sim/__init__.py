"""Simulation under Verilator: cocotb benches for blocks, and the whole SoC through ctypes."""
