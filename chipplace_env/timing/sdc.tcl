# The environment in which a user's SDC runs: the same commands in every version of OpenSTA.

namespace eval chipplace {
  variable failure {}
  variable unit_conflicts {}
}

# Defines the global command `name`, in place of OpenSTA's if it has one.
proc chipplace::replace_command {name parameters body} {
  if {[info commands ::$name] ne ""} { rename ::$name {} }
  proc ::$name $parameters $body
}

# Defines the global command `name`, unless OpenSTA has one.
proc chipplace::define_missing_command {name parameters body} {
  if {[info commands ::$name] eq ""} { proc ::$name $parameters $body }
}

# Evaluates the file `copy` at the caller's stack `level`, as `source` would evaluate `path`.
# An error is raised again with its innermost file and line in the error code.
proc chipplace::evaluate_file {copy path level} {
  set stream [open $copy]
  set script [string trimleft [read $stream] \ufeff]
  close $stream
  set outer_path [info script]
  info script $path
  set status [uplevel $level [list catch $script ::chipplace::result ::chipplace::options]]
  info script $outer_path
  if {$status == 1} {
    set code [dict get $::chipplace::options -errorcode]
    if {[lindex $code 0] ne "CHIPPLACE"} {
      set code [list CHIPPLACE $path [dict get $::chipplace::options -errorline]]
    }
    return -code error -errorcode $code $::chipplace::result
  }
  if {$status > 2} { error "$path invokes break or continue outside a loop" }
  return $::chipplace::result
}

# OpenSTA only warns of an object that it cannot find, and then times the design without that
# constraint. The warnings of its object lookups and of its option parser are errors here.
proc chipplace::handle_warning {args} {
  set message [lindex $args end]
  set caller [namespace tail [lindex [info level -2] 0]]
  if {[string match get_* $caller] || $caller in {parse_key_args sta_warn_error}} { error $message }
  builtin_puts "Warning: $message"
}

# Makes `value`, such as 1.0fF, the unit of `quantity`, whose base unit has the `symbol`.
proc chipplace::set_unit {quantity symbol value} {
  variable unit_conflicts
  if {![regexp -nocase "^\\s*(\[0-9.\]+(?:e\[-+\]?\[0-9\]+)?)?\\s*(\[kmunpf\]?)$symbol\$" \
          $value -> factor prefix]} {
    error "'$value' is not a unit of $quantity"
  }
  set scales {{} 1 k 1e3 m 1e-3 u 1e-6 n 1e-9 p 1e-12 f 1e-15}
  set scale [expr {$prefix eq "M" ? 1e6 : [dict get $scales [string tolower $prefix]]}]
  sta::set_cmd_unit_scale $quantity [expr {$factor eq "" ? $scale : $factor * $scale}]
  dict unset unit_conflicts $quantity
}

# Raises an error if the libraries disagree on the unit of `quantity` and the SDC has not set it.
proc chipplace::check_unit_is_known {quantity args} {
  variable unit_conflicts
  if {[dict exists $unit_conflicts $quantity]} {
    error "the unit of $quantity differs between [dict get $unit_conflicts $quantity]:\
           state the SDC's with `set_units -$quantity` before this command"
  }
}

# Defines the commands that set units, and checks the unit in commands that depend on one.
proc chipplace::define_unit_commands {} {
  # OpenSTA's own set_units only compares its arguments with the first library's units.
  foreach command {set_units set_cmd_units} {
    replace_command $command {args} {
      set symbols {-time s -capacitance f -resistance ohms?}
      foreach {option value} $args {
        if {[dict exists $symbols $option]} {
          chipplace::set_unit [string range $option 1 end] [dict get $symbols $option] $value
        } elseif {$option ni {-voltage -current -power -distance -digits -suffix}} {
          error "$option is not an option of set_units"
        }
      }
    }
  }
  define_missing_command set_time_unit {option {factor 1}} {
    set_units -time $factor[dict get {-nanoseconds ns -picoseconds ps} $option]
  }
  define_missing_command set_load_unit {option {factor 1}} {
    set_units -capacitance $factor[dict get {-picofarads pF -femtofarads fF} $option]
  }
  foreach {command quantity} {
    create_clock time set_max_delay time set_load capacitance
    set_drive resistance set_resistance resistance
  } {
    if {[dict exists $::chipplace::unit_conflicts $quantity]} {
      trace add execution ::$command enter [list chipplace::check_unit_is_known $quantity]
    }
  }
}

# The collection commands of Design Compiler and Genus. OpenSTA's collections are lists.
proc chipplace::define_collection_commands {} {
  define_missing_command remove_from_collection {args} {
    set keeps_matches [expr {"-intersect" in $args}]
    lassign [lsearch -all -inline -exact -not $args -intersect] objects patterns
    set names {}
    foreach pattern [concat {*}$patterns] {
      set is_object [sta::is_object $pattern]
      dict set names [expr {$is_object ? [get_full_name $pattern] : $pattern}] $is_object
    }
    set globs [lmap name [dict keys [dict filter $names value 0]] {
      string map {[ \\[ ] \\]} $name
    }]
    lmap object $objects {
      set name [get_full_name $object]
      set is_match [dict exists $names $name]
      foreach glob $globs {
        if {[string match $glob $name] || [string match "$glob\\\[*\\\]" $name]} { set is_match 1 }
      }
      if {$is_match != $keeps_matches} { continue }
      set object
    }
  }
  define_missing_command add_to_collection {args} {
    concat {*}[lsearch -all -inline -exact -not $args -unique]
  }
  define_missing_command append_to_collection {args} {
    lassign [lsearch -all -inline -exact -not $args -unique] name objects
    uplevel 1 [list lappend $name {*}$objects]
  }
  define_missing_command foreach_in_collection {args} { tailcall foreach {*}$args }
  define_missing_command sizeof_collection {objects} { llength $objects }
  define_missing_command index_collection {objects index} { lindex $objects $index }
  define_missing_command get_object_name {objects} {
    join [lmap object $objects { get_full_name $object }]
  }
}

# Returns the `arguments` of an object query, with the pattern * if they select no objects.
proc chipplace::add_default_pattern {arguments} {
  set previous ""
  foreach argument $arguments {
    if {![string match -* $argument] && $previous ni {-filter -hsc}} { return $arguments }
    set previous $argument
  }
  return [concat $arguments *]
}

# OpenSTA 2.0.17 needs a pattern in every query, and has no `all_inputs -no_clocks`.
proc chipplace::define_query_commands {} {
  foreach query {get_ports get_pins get_cells get_nets get_clocks} {
    replace_command $query {args} "sta::$query {*}\[chipplace::add_default_pattern \$args\]"
  }
  replace_command all_inputs {args} {
    set inputs [sta::all_inputs]
    foreach option $args {
      if {$option ni {-no_clocks -exclude_clock_ports}} {
        error "$option is not an option of all_inputs"
      }
      set inputs [remove_from_collection $inputs [lmap clock [all_clocks] { $clock sources }]]
    }
    return $inputs
  }
}

# OpenSTA 2.0.17 looks up a port's pin by a name that has lost its escapes, and then finds none.
proc chipplace::define_pin_lookup {} {
  variable port_pins
  set pins [[sta::top_instance] pin_iterator]
  while {[$pins has_next]} {
    set pin [$pins next]
    set port_pins([get_name [$pin port]]) $pin
  }
  $pins finish
  rename ::sta::find_pin ::chipplace::find_pin
  proc ::sta::find_pin {name} {
    set pin [::chipplace::find_pin $name]
    if {$pin eq "NULL" && [info exists ::chipplace::port_pins($name)]} {
      return $::chipplace::port_pins($name)
    }
    return $pin
  }
}

# Defines all the commands that differ from those of OpenSTA.
proc chipplace::define_commands {} {
  define_pin_lookup
  proc ::sta::sta_warn {args} { ::chipplace::handle_warning {*}$args }
  define_unit_commands
  define_collection_commands
  define_query_commands
  # These direct optimization, and have no effect on timing.
  foreach command {
    set_dont_touch set_dont_touch_network set_dont_use set_size_only set_fix_hold
    set_critical_range set_cost_priority set_fix_multiple_port_nets
  } {
    define_missing_command $command {args} {}
  }
  # Clocks stay ideal, as the netlist has no clock tree yet.
  replace_command set_propagated_clock {args} {}
  replace_command source {args} {
    set path [lindex $args end]
    chipplace::write_record source [file normalize $path]
    chipplace::evaluate_file $path $path 2
  }
  replace_command read_sdc {args} { uplevel #0 [list source [lindex $args end]] }
}

# Evaluates `copy`, the decoded text of the SDC at `path`, in the directory of `path`.
# `conflicts` names the libraries that disagree on each quantity's unit.
proc chipplace::read_constraints {copy path conflicts} {
  variable failure
  variable unit_conflicts $conflicts
  # OpenSTA's read_sdc makes an unquoted `data[0]` a name, so it runs a one-line driver script.
  set stream [open driver.sdc w]
  puts $stream [list chipplace::evaluate_constraints $copy $path]
  close $stream
  sta::read_sdc driver.sdc
  if {$failure ne ""} {
    write_record location {*}[lrange $failure 1 end]
    error [lindex $failure 0]
  }
}

# While the SDC runs it cannot exit, nor print what could be taken for a message of OpenSTA.
proc chipplace::evaluate_constraints {copy path} {
  variable failure
  define_commands
  foreach command {exit puts} { rename ::$command ::chipplace::builtin_$command }
  proc ::exit {args} { error "the SDC calls exit" }
  proc ::puts {args} {
    if {[lindex $args end-1] ni {{} -nonewline stdout stderr}} { chipplace::builtin_puts {*}$args }
  }
  if {[catch {cd [file dirname $path]; evaluate_file $copy $path #0} message options]} {
    set code [dict get $options -errorcode]
    set location [expr {[lindex $code 0] eq "CHIPPLACE" ? [lrange $code 1 2] : ""}]
    set failure [list $message {*}$location]
  }
  foreach command {exit puts} {
    rename ::$command {}
    rename ::chipplace::builtin_$command ::$command
  }
}
