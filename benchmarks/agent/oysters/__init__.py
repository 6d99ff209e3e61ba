"""Tidewrack, a made-up API for oyster farms. No model knows it, so none can guess its names."""

from benchmarks.agent.oysters.seed import make_seed
from benchmarks.agent.oysters.server import start

__all__ = ["SETTING", "make_seed", "start"]

SETTING = "You work on Tidewrack, the system of a cooperative of oyster farms."
