"""Why a text went where it did, in the text's own words."""

from furiwake.explanation.attribution import explain
from furiwake.explanation.evidence import Evidence, Explanation

__all__ = ["Evidence", "Explanation", "explain"]
