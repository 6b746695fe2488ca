"""The LEF and DEF formats."""
