# Stands in for Vivado: runs the script given as `-mode batch -source SCRIPT` in plain Tcl.
# Any command not defined here is an error, as is naming a file, port, cell or clock that is absent.
# SETUP_SLACK and HOLD_SLACK in the environment are the timing that it pretends to reach.

set verilog ""
set constraints {}
set clocks {}

proc slurp {name} { set file [open $name]; set text [read $file]; close $file; return $text }
proc spill {name text} { set file [open $name w]; puts $file $text; close $file }
proc option {arguments name} { lindex $arguments [lsearch -exact $arguments $name]+1 }

proc read_verilog {name} { append ::verilog [slurp $name] }
proc read_xdc {name} { lappend ::constraints $name }
proc synth_design {args} {
    set start [string first "module [option $args -top](" $::verilog]
    if {$start < 0} { error "no top module" }
    set ::top [string range $::verilog $start [string first endmodule $::verilog $start]]
    foreach name $::constraints { source $name }
}

proc get_ports {patterns} {
    foreach pattern $patterns {
        regexp {^(\w+)(\[.*)?$} $pattern -> name index
        set range [expr {$index eq "" ? "" : {\[\d+:0\] }}]
        if {![regexp "(input|output|inout) $range$name;" $::top]} { error "no port $pattern" }
    }
}
proc get_pins {path} {
    lassign [split $path /] cell pin
    if {![regexp " $cell \\(\[^;\]*\\.$pin\\(" $::top]} { error "no pin $path" }
}
proc create_clock {args} { lappend ::clocks [option $args -name] }
proc create_generated_clock {args} { create_clock {*}$args }
proc get_clocks {name} { if {$name ni $::clocks} { error "no clock $name" }; return $name }
proc set_input_delay {args} { get_clocks [option $args -clock] }
proc set_output_delay {args} { set_input_delay {*}$args }
proc set_property {name value objects} {}

proc get_timing_paths {check args} { string toupper [string range $check 1 end] }
proc get_property {name object} { expr {$name eq "PERIOD" ? 10.0 : $::env(${object}_SLACK)} }
proc report_utilization {-file name} {
    spill $name "| Slice LUTs*     | 321 | 0 | 63400 |\n| Slice Registers | 87 | 0 | 126800 |
| Block RAM Tile | 1.5 | 0 | 135 |\n| DSPs | 0 | 0 | 240 |"
}
proc write_bitstream {-force name} { spill $name routed }
foreach command {
    current_design set_false_path set_multicycle_path
    opt_design place_design phys_opt_design route_design report_timing_summary
} { proc $command {args} {} }

source [option $argv -source]
