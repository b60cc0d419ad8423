"""An organisation's name, less its legal form, and the ways in which pages write it."""

import re
from typing import NamedTuple

from furiwake.features.folding import fold

LONGEST_NAME = 200
_ABBREVIATIONS = {
    "株": "株式会社",
    "有": "有限会社",
    "同": "合同会社",
    "資": "合資会社",
    "名": "合名会社",
    "医": "医療法人",
    "福": "社会福祉法人",
    "社福": "社会福祉法人",
    "学": "学校法人",
    "宗": "宗教法人",
    "独": "独立行政法人",
    "財": "財団法人",
    "社": "社団法人",
    "一社": "一般社団法人",
    "公社": "公益社団法人",
    "一財": "一般財団法人",
    "公財": "公益財団法人",
    "特非": "特定非営利活動法人",
}
_ABBREVIATED = re.compile(rf"\(({'|'.join(_ABBREVIATIONS)})\)")
LEGAL_FORM = re.compile(
    "株式会社|有限会社|合同会社|合資会社|合名会社|相互会社|(?:社会|特定)?医療法人(?:社団|財団)?"
    "|(?:一般|公益)?[社財]団法人|(?:地方)?独立行政法人|[国公]立大学法人|(?:認定)?npo法人"
    "|(?:社会福祉|学校|宗教|特定非営利活動|国立研究開発|税理士|弁護士|司法書士|行政書士|監査"
    "|社会保険労務士|農事組合)法人"
)
_ENGLISH_FORM = re.compile(r"[ ,]+(?:co\.?,? ?ltd|inc|ltd|llc|corp|k\.k|gmbh|plc)\.?$")
_BRACKETED = re.compile(r"\(([^()]*)\)")
_OPERATOR = re.compile(r".{2,8}?(?:会|学園|機構) ?(?=.{3,}$)")
_DESCRIPTOR = re.compile(
    r"\S*[^ -~] (?=.{4,}$)(?!ホールディングス|.{,3}(?:支店|本部|事務所|センター)$)"
)
_TOWN_HALL = re.compile("(?<=[市区])役所$|(?<=[町村])役場$|(?<=.[都道府県])庁$")
_REGION = re.compile("(?:北海道|東京都|..府|...?県)(?:.{1,4}郡)?(?=[^立]{1,5}[市区町村]$)")
_FOUNDER = re.compile(".{0,6}?[都道府県市区町村国]立(?=.{5,}$)")
_BRANCH = re.compile(r" ?(?:本社|本店|御中|様)$| \S{1,8}(?:支店|支社|営業所|工場|事業所)$")
_KINDS = [
    ("government", re.compile("[都道府県市区町村]$")),
    ("office", re.compile("(?:[庁局署省]|裁判所|保健所)$|[都道府県市区町村国]立")),
    ("school", re.compile("大学|学校|高校|学園|学院")),
    ("clinic", re.compile("病院|医院|クリニック|歯科|診療所")),
]
_OLD_FORMS = "髙﨑嵜澤濱邊邉齋齊國學鐵廣櫻藝榮眞惠德龍嶋ヶヵ"
_NEW_FORMS = str.maketrans(_OLD_FORMS, "高崎崎沢浜辺辺斎斉国学鉄広桜芸栄真恵徳竜島ケカ")
_VARIANT = re.compile(f"[{_OLD_FORMS}]")


def spell_out_legal_form(text: str) -> str:
    return _ABBREVIATED.sub(lambda found: _ABBREVIATIONS[found[1]], text) if "(" in text else text


def comparable(folded: str) -> str:
    """Spell out (株) and make old character forms new: (株)髙島屋 is 株式会社高島屋."""
    text = spell_out_legal_form(folded)
    return text.translate(_NEW_FORMS) if _VARIANT.search(text) else text


def squeezed(text: str) -> str:
    return text.replace(" ", "").replace("・", "")


class Name(NamedTuple):
    core: str
    """The name without its legal form or anything in brackets."""
    forms: tuple[str, ...]
    """What a page may call it, fullest first: 青葉会 山田病院 is also 山田病院."""
    legal_form: str
    legal_form_first: bool
    operator: str
    """What stands before a facility's own name: its operator, its kind or its prefecture."""

    @classmethod
    def parse(cls, text: str) -> "Name":
        whole = _TOWN_HALL.sub("", comparable(fold(text[:LONGEST_NAME])))
        legal = LEGAL_FORM.search(whole)
        bare = LEGAL_FORM.sub(" ", _BRANCH.sub("", _BRACKETED.sub(" ", whole).strip()))
        core = " ".join(_ENGLISH_FORM.sub("", bare.strip()).split()) or whole
        runs_it = _OPERATOR.match(core) if "法人" in whole else None
        runs_it = runs_it or _REGION.match(core) or _FOUNDER.match(core) or _DESCRIPTOR.match(core)
        operator = runs_it[0].strip() if runs_it else ""
        short = [core[runs_it.end() :]] if runs_it else []
        acronyms = [text for text in _BRACKETED.findall(whole) if text.isascii() and len(text) > 2]
        forms = [core, squeezed(core), *short, core.partition(",")[0], *acronyms]
        return cls(
            core,
            tuple(dict.fromkeys(filter(None, forms))),
            legal[0] if legal else "",
            bool(legal and legal.start() == 0),
            operator,
        )

    @property
    def kind(self) -> str:
        if self.legal_form.endswith("会社"):
            return "company"
        return next((kind for kind, pattern in _KINDS if pattern.search(self.core)), "other")

    @property
    def identity(self) -> str:
        """Equal for names that must not stand on both sides of a split."""
        return squeezed(self.core)
