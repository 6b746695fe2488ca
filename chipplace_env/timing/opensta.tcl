# Run by OpenSTA, in a directory that holds its inputs, and followed by a call of time_design.
# Results go to report.txt as lines of tab-separated fields, in seconds, ohms and farads.
# OpenSTA renames commands between versions, so each such command is chosen by trying it.
encoding system utf-8

namespace eval chipplace {
  variable report [open report.txt w]
  variable directory [pwd]
}

# Appends `args` to report.txt as one line.
proc chipplace::write_record {args} {
  variable report
  puts $report [join [lmap field $args { string map {\n " " \r " " \t " "} $field }] \t]
  flush $report
}

# Marks the output, so that each of OpenSTA's messages can be attributed to one input.
proc chipplace::begin_stage {name} {
  puts "\nchipplace stage $name"
  flush stdout
}

# Runs a reader. Versions up to 2.1 return 0 on an error; later ones raise it.
proc chipplace::read_input {command argument} {
  if {[$command $argument] eq "0"} { error "$command failed" }
}

# Returns the first of the `scripts` that runs without an error in the caller's frame.
proc chipplace::select_script {args} {
  foreach script $args {
    if {![catch {uplevel 1 $script} message]} { return $script }
  }
  error $message
}

# Writes the slack and the pins of the `path_count` worst paths of each path group.
proc chipplace::write_paths {path_count} {
  set find {find_timing_paths -path_delay max -sort_by_slack}
  set is_renamed [string match *-group_path_count* $::sta::cmd_args(find_timing_paths)]
  foreach path_end [{*}$find [expr {$is_renamed ? "-group_path_count" : "-group_count"}] $path_count] {
    set names [lmap pin [[$path_end path] pins] { get_full_name $pin }]
    write_record path [$path_end slack] {*}$names
  }
}

# Writes the slack of each pin on a constrained data path, and each driver's resistance and load.
proc chipplace::write_pins {} {
  # get_property returns these units.
  sta::set_cmd_unit_scale time 1e-9
  sta::set_cmd_unit_scale resistance 1
  foreach pin [sta::endpoints] { write_record endpoint [get_full_name $pin] }
  set corner [eval [select_script sta::cmd_scene sta::cmd_corner]]
  set vertices [sta::vertex_iterator]
  while {[$vertices has_next]} {
    set vertex [$vertices next]
    set pin [$vertex pin]
    if {![info exists get_slack]} {
      set get_slack [select_script {get_property $pin slack_max} {
        tcl::mathfunc::min [get_property $pin max_rise_slack] [get_property $pin max_fall_slack]
      }]
      set is_clock [select_script {$vertex is_clock} {sta::is_clock $pin}]
    }
    set slack [eval $get_slack]
    if {![string is double -strict $slack] || abs($slack) >= 1e9 || [eval $is_clock]} { continue }
    set resistance 0
    set capacitance -1
    if {[$pin is_driver]} {
      if {![info exists get_load]} {
        set get_load [select_script {$pin pin_capacitance rise $corner max} {
          [get_pin_net $pin] pin_capacitance $corner max
        }]
      }
      set capacitance [eval $get_load]
      set resistance [get_drive_resistance [$pin liberty_port]]
    }
    write_record pin [get_full_name $pin] [expr {1e-9 * $slack}] $resistance $capacitance
  }
  $vertices finish
}

# Returns the net of `pin`, which may be an IO pin.
proc chipplace::get_pin_net {pin} {
  if {[$pin is_top_level_port]} { return [[$pin term] net] }
  return [$pin net]
}

# Returns the mean of the rising and falling resistance of a Liberty port, or 0 for an IO pin.
proc chipplace::get_drive_resistance {port} {
  variable drive_resistances
  if {$port eq "NULL"} { return 0 }
  if {![info exists drive_resistances($port)]} {
    set sum 0
    foreach edge {rise fall} {
      set resistance [eval [select_script {get_property $port drive_resistance_max_$edge} {
        get_property $port drive_resistance_${edge}_max
      }]]
      set sum [expr {$sum + $resistance}]
    }
    set drive_resistances($port) [expr {$sum / 2.0}]
  }
  return $drive_resistances($port)
}

# Reads the inputs and writes the results. `options` is as in time_design.
proc chipplace::run_stages {options} {
  variable directory
  dict with options {}
  write_record version [sta::version]
  foreach library $libraries {
    begin_stage $library
    read_input read_liberty $library
  }
  if {$top ne ""} {
    begin_stage design.v
    read_input read_verilog design.v
    read_input link_design $top
    begin_stage design.sdc
    read_constraints [file join $directory design.sdc] $sdc_path $unit_conflicts
    cd $directory
    begin_stage design.spef
    if {[file exists design.spef]} { read_input read_spef design.spef }
    begin_stage timing
    # In this namespace names keep their escapes, so that no two are printed alike.
    sta::set_cmd_namespace sta
    write_record slack [sta::worst_slack_cmd max] [sta::total_negative_slack_cmd max]
    foreach clock [all_clocks] { write_record period [$clock period] }
    write_paths $path_count
    if {$every_pin} { write_pins }
  }
}

# `options` is a dictionary of the variables that run_stages uses. With no `top`, only the
# libraries are read.
proc chipplace::time_design {options} {
  if {[catch {run_stages $options} message]} {
    write_record error $message
  } else {
    write_record done
  }
}
