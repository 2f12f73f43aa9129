"""The declared dependencies."""

import tomllib

from packaging.requirements import Requirement

from support.configs import ROOT


def test_no_pandas_is_allowed_that_holds_numpy_below_2():
    """pandas 2.2.0 and 2.2.1 require numpy<2, which pyarrow refuses."""
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    [pandas] = [each for each in map(Requirement, listed) if each.name == "pandas"]
    assert list(pandas.specifier.filter(["2.2.0", "2.2.1", "2.2.2"])) == ["2.2.2"]
