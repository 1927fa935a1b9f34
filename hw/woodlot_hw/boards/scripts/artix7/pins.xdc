# Pins and clock, for both toolchains. nextpnr-xilinx understands no more than these two commands.
{% for port, pin, attributes in platform.iter_port_constraints_bits() %}
set_property LOC {{pin}} [get_ports {{ "{" ~ port ~ "}" }}]
{% for attribute, value in attributes.items() %}
set_property {{attribute}} {{value}} [get_ports {{ "{" ~ port ~ "}" }}]
{% endfor %}
{% endfor %}
create_clock -name clock -period {{1e9 / platform.board.oscillator_hz}} [get_ports clock_0__io]
