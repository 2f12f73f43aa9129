"""The patterns of Split and Replace, matched as the library matches them."""

from tokenloupe.engine.text.patterns.fancy_regex import FancyRegex
from tokenloupe.engine.text.patterns.matching import Pattern, compiled, time_budget
from tokenloupe.engine.text.patterns.oniguruma import Oniguruma
from tokenloupe.engine.text.patterns.partial_oniguruma import PartialOniguruma

__all__ = ["FancyRegex", "Oniguruma", "PartialOniguruma", "Pattern", "compiled", "time_budget"]
