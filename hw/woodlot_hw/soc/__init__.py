"""The system on chip: a RISC-V CPU that feeds the engine from a serial link and from flash."""
