"""Non-fatal parser diagnostics, which become `Provenance.notes` and `Provenance.missing`."""

import warnings
from pathlib import Path


class ParseDiagnostics:
    """The diagnostics collected while reading one design or placement.

    Attributes:
        notes: every assumption that the reader made, in order.
        missing: the subset of `notes` that reports data missing from a file.
    """

    def __init__(self) -> None:
        """Start with no diagnostics."""
        self.notes: list[str] = []
        self.missing: list[str] = []

    def record_note(self, message: str) -> None:
        """Record `message`, which describes an assumption that the reader made."""
        self.notes.append(message)

    def record_missing(self, message: str, may_be_truncated: bool = False) -> None:
        """Record that a file omits data on which a metric depends. Every score reports `message`.

        If `may_be_truncated` is true, also issue a warning.
        """
        self.notes.append(message)
        self.missing.append(message)
        if may_be_truncated:
            warnings.warn(f"{message}; the file may be truncated", stacklevel=2)

    def compare_counts(
        self, path: Path, declared_counts: dict[str, int], actual_counts: dict[str, int]
    ) -> None:
        """Record each difference between the header's `declared_counts` and `actual_counts`.

        The headers of published benchmarks are often wrong, so the body of the file `path` takes
        precedence and a difference is not an error. Both dicts are keyed by record type.
        """
        for record_type, actual_count in actual_counts.items():
            declared_count = declared_counts.get(record_type, actual_count)
            if declared_count != actual_count:
                message = (
                    f"{path.name} declares {declared_count} {record_type} but has {actual_count}"
                )
                # A net with missing pins is an error, so the net count alone detects truncation.
                is_covered_by_net_count = record_type == "pins" and "nets" in declared_counts
                if actual_count > declared_count or is_covered_by_net_count:
                    self.record_note(message)
                else:
                    self.record_missing(message, may_be_truncated=True)
