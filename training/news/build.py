"""Rebuild the bundled model: python training/news/build.py [OUTPUT]"""

import sys
from pathlib import Path

from furiwake.files import DataFiles, train_on_files
from furiwake.model import BUNDLED, Model, model_path
from furiwake.option_tables import read_keywords
from furiwake.settings import Settings

HERE = Path(__file__).parent


def build() -> Model:
    keywords = {}
    for path in sorted(HERE.glob("keywords/*.tsv")):
        keywords |= read_keywords(path)
    articles = DataFiles([str(path) for path in sorted(HERE.glob("articles/*.tsv"))])
    return train_on_files(articles, Settings.checked(keywords=keywords))


if __name__ == "__main__":
    build().save(sys.argv[1] if sys.argv[1:] else model_path(BUNDLED))
