"""How far to trust a model: protocols, metrics, and both papers' experiments."""

from cda.evaluate.hmcda_paper import CASE_STUDY_DISEASES
from cda.evaluate.rank_bands import backtest
from cda.evaluate.run import PROTOCOLS, evaluate, needs_metapaths

__all__ = ["CASE_STUDY_DISEASES", "PROTOCOLS", "backtest", "evaluate", "needs_metapaths"]
