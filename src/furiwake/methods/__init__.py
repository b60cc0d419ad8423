"""From counts to weights. To add a count method, write its formula and list it here."""

import numpy as np

from furiwake.methods import naive_bayes
from furiwake.methods.counts import DOCUMENTS, OCCURRENCES, SQUARES
from furiwake.methods.naive_bayes import CountMethod
from furiwake.scoring import COUNT, PRESENCE

NBSVM = "nbsvm"
COUNT_METHODS = {
    "multinomial": CountMethod(naive_bayes.multinomial, (OCCURRENCES,), COUNT),
    "complement": CountMethod(
        naive_bayes.complement, (OCCURRENCES,), COUNT, needs_smoothing=True, uses_label_shares=False
    ),
    "bernoulli": CountMethod(naive_bayes.bernoulli, (DOCUMENTS,), PRESENCE, needs_smoothing=True),
    "gaussian": CountMethod(
        naive_bayes.gaussian,
        (OCCURRENCES, SQUARES),
        COUNT,
        precision=np.float64,
        temperature=(1e4, 0.5),
    ),
    "presence": CountMethod(naive_bayes.multinomial, (DOCUMENTS,), PRESENCE),
    "joint": CountMethod(naive_bayes.joint, (DOCUMENTS,), PRESENCE),
}
METHODS = (NBSVM, *COUNT_METHODS)
