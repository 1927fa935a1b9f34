"""Every layout that two parties must agree on, declared once.

The gateware, the host's packer and the generated C headers are all derived from these modules.
"""
