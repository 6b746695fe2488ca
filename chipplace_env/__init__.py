"""Chip macro placement as a Gymnasium environment. Importing this registers its environments."""

import gymnasium
import lazy_loader

# The public names are listed in __init__.pyi and imported on first use, which keeps numba out.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

gymnasium.register(
    "MacroPlace-v0",
    entry_point="chipplace_env.envs.place:MacroPlaceEnv",
    vector_entry_point="chipplace_env.envs.vector:MacroPlaceVectorEnv",
)

gymnasium.register(
    "MacroRefine-v0",
    entry_point="chipplace_env.envs.refine:MacroRefineEnv",
    vector_entry_point="chipplace_env.envs.refine:MacroRefineVectorEnv",
)
