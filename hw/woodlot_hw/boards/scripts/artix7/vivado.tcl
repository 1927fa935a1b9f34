# Builds {{name}}.bit. Run in this folder: vivado -mode batch -source vivado.tcl

{% for file in platform.iter_files(".v") %}
read_verilog {{file}}
{% endfor %}
read_verilog {{name}}.v
read_xdc pins.xdc
read_xdc vivado.xdc

synth_design -top {{name}} -part {{platform.device}}{{platform.package}}-{{platform.speed}}
opt_design
place_design
phys_opt_design
route_design
phys_opt_design
report_utilization -file utilisation.txt
report_timing_summary -file timing.txt

# Vivado itself would write a bitstream that fails timing.
foreach check {setup hold} {
    set slack [get_property SLACK [get_timing_paths -$check]]
    if {$slack < 0} {
        error "the design misses its clock: $check slack is $slack ns; see timing.txt"
    }
}

set clock [get_clocks clock]
set slack [get_property SLACK [get_timing_paths -setup -from $clock -to $clock]]
set mhz [expr {1000.0 / ([get_property PERIOD $clock] - $slack)}]
set report [open fmax.txt w]
puts $report [format "Max frequency for clock 'clock': %.2f MHz" $mhz]
close $report

write_bitstream -force draft.bit
file rename -force draft.bit {{name}}.bit
