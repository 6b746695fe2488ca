"""Gate-level Verilog."""
