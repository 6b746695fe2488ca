"""The base class of the torch modules whose attributes have been renamed since they were stored."""

from typing import Any

from torch import Tensor, nn

from ..migrations import migrate_state, migrate_tensor_names


class MigratingModule(nn.Module):
    """A module that loads the pickles and state dicts of earlier releases (see migrations.py).

    It does so wherever it is nested, such as in a user's own policy or features extractor.
    """

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(migrate_state(type(self), state))  # type: ignore[no-untyped-call]

    def _load_from_state_dict(
        self, state_dict: dict[str, Tensor], prefix: str, *args: Any, **kwargs: Any
    ) -> None:
        """Rename the entries of `state_dict` below `prefix`; pass `args` and `kwargs` to torch."""
        migrate_tensor_names(self, state_dict, prefix)
        super()._load_from_state_dict(state_dict, prefix, *args, **kwargs)
