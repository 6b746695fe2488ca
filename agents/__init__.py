"""Learners and search baselines for chipplace_env, behind one interface."""

import sys

import lazy_loader

from .migrations import PickledModuleImporter

# The public names are listed in __init__.pyi and imported on first use, which keeps torch out.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

sys.meta_path.append(PickledModuleImporter())
