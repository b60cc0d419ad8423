"""Tell an organisation's own website from the other search results for its name."""

from furiwake.errors import require_extra

require_extra("sites", "fugashi", "unidic_lite", "jaconv", "tldextract")

from furiwake.sites.evaluation import SiteEvaluation, cross_validate, evaluate  # noqa: E402
from furiwake.sites.finding import Found, find  # noqa: E402
from furiwake.sites.learning import train  # noqa: E402
from furiwake.sites.model import SiteModel, load  # noqa: E402

__all__ = [
    "Found",
    "SiteEvaluation",
    "SiteModel",
    "cross_validate",
    "evaluate",
    "find",
    "load",
    "train",
]
