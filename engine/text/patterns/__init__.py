"""The patterns of Split and Replace, matched as the library matches them."""

from tokenloupe.engine.text.patterns.matching import Pattern, time_budget
from tokenloupe.engine.text.patterns.oniguruma import Oniguruma

__all__ = ["Oniguruma", "Pattern", "time_budget"]
