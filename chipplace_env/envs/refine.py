"""MacroRefine-v0 as a single and as a vector Gymnasium environment."""

from ..core.geometry import Array
from .engine.refinement_engine import RefinementEngine
from .place import MacroPlaceEnv
from .vector import MacroPlaceVectorEnv


class MacroRefineEnv(MacroPlaceEnv):
    """Move one macro of a complete placement per step. The return is the decrease in cost.

    The observations, mask, actions and arguments are those of MacroPlaceEnv. There are two more
    options: `passes`, the number of times that each macro is moved, and `placement`, the initial
    placement, which is also an option of `reset`.
    """

    engine_class = RefinementEngine
    engine: RefinementEngine

    def staying_action(self) -> int:
        """Return the no-op action, which leaves the current macro unmoved. It is always legal."""
        return int(self.engine.get_noop_actions()[0])


class MacroRefineVectorEnv(MacroPlaceVectorEnv):
    """A batch of MacroRefineEnv episodes, with the interface of MacroPlaceVectorEnv."""

    engine_class = RefinementEngine
    engine: RefinementEngine

    def staying_actions(self) -> Array:
        """Return the (envs,) int64 no-op actions, which leave the current macros unmoved."""
        return self.engine.get_noop_actions()
