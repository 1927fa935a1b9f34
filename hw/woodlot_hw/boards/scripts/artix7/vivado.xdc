# What only Vivado understands: how the FPGA boots, and the timing of the pads.

set_property CFGBVS VCCO [current_design]
set_property CONFIG_VOLTAGE 3.3 [current_design]
set_property BITSTREAM.GENERAL.COMPRESS TRUE [current_design]
# Boot on one data line: four would need the flash's quad bit, which a new chip has clear.
set_property CONFIG_MODE SPIx1 [current_design]
set_property BITSTREAM.CONFIG.SPI_BUSWIDTH 1 [current_design]
set_property BITSTREAM.CONFIG.CONFIGRATE 26 [current_design]

# These inputs go into synchronisers, and nothing samples these outputs on our clock.
set_false_path -from [get_ports {reset_n_0__io uart_rx_0__io}]
set_false_path -to [get_ports {uart_tx_0__io leds_0__io[*]}]
# The sensors' lines are sampled many cycles after they change, and the display is only looked at.
{% for name in ("echo_in", "accelerometer_in") if platform.board.pins[name] %}
set_false_path -from [get_ports {{ "{" ~ name ~ "_0__io[*]}" }}]
{% endfor %}
{% for name in ("echo_out", "accelerometer_out", "display") if platform.board.pins[name] %}
set_false_path -to [get_ports {{ "{" ~ name ~ "_0__io[*]}" }}]
{% endfor %}

# The flash, at its fastest clock: two cycles high, then two low. Vivado times SCK only as far as
# STARTUPE2, so the 0.5 to 7.5 ns from there to the pin is part of every delay below, as is up to
# 0.5 ns of board trace.
set_property IOB TRUE [get_ports {flash_cs_n_0__io flash_dq_0__io[*]}]
create_generated_clock -name sck -source [get_ports clock_0__io] -edges {1 5 9} [get_pins startup/USRCCLKO]

# The chip holds its data for 2 ns after SCK falls, and has the next ready within 8 ns. It must be
# steady at both the third and the fourth edge after the one that lowered SCK.
set_input_delay -clock sck -clock_fall -max [expr {7.5 + 8 + 0.5}] [get_ports {flash_dq_0__io[*]}]
set_input_delay -clock sck -clock_fall -min [expr {0.5 + 2}] [get_ports {flash_dq_0__io[*]}]
set_multicycle_path 3 -setup -end -from [get_clocks sck] -to [get_clocks clock]
set_multicycle_path 2 -hold -end -from [get_clocks sck] -to [get_clocks clock]

# The chip wants 3 ns of setup and of hold around SCK's rise. Our outputs change at least one
# cycle before it, and not until two cycles after.
set_output_delay -clock sck -max [expr {3 + 0.5 - 0.5}] [get_ports {flash_cs_n_0__io flash_dq_0__io[*]}]
set_output_delay -clock sck -min [expr {-3 - 0.5 - 7.5}] [get_ports {flash_cs_n_0__io flash_dq_0__io[*]}]
set_multicycle_path 2 -hold -start -from [get_clocks clock] -to [get_clocks sck]
