"""The reader of Circuit Training netlists, and the reader and writer of `.plc` placements."""
