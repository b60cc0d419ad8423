"""What a result's title and description say: where the name stands, and what kind of page it is."""

import html
import re
from functools import lru_cache
from typing import NamedTuple

from furiwake.sites.names import LEGAL_FORM, Name, squeezed
from furiwake.sites.readings import hepburn, sound

# How a title uses the name, weakest first. A site signs its pages by ending their titles with it.
STANCES = ("blank", "absent", "namesake", "mentions", "leads", "signs")
BLANK, ABSENT, NAMESAKE, MENTIONS, LEADS, SIGNS = range(len(STANCES))
LONGEST_TITLE = 300
LONGEST_DESCRIPTION = 600

# Each kind of page has its own vocabulary, whichever site it is on.
_CUES = {
    "jobs": "求人 転職 バイト 年収 就活 就職 月給 時給 正社員 ハローワーク 派遣 インターン"
    " jobs salary",
    "reviews": "口コミ クチコミ 評判 レビュー ランキング 評価 比較 おすすめ 偏差値 体験談 review",
    "registry": "法人番号 企業詳細 法人情報 法人リスト 企業データ 登記 インボイス 適格請求書"
    " 業績 決算公告 企業検索 データベース 電話帳 法人検索 基本情報 施設情報 詳細情報"
    " 事業所情報 掲載",
    "map": "地図 マップ 電話番号 周辺 最寄 行き方 ルート 天気 バス停",
    "listing": "一覧 検索 名簿 会員 加盟 ナビ ガイド ポータル まとめ 事業所紹介 企業紹介 事例"
    " 取引先",
    "reference": "wikipedia ウィキ とは 百科 辞典 コトバンク 知恵袋 weblio",
    "news": "新聞 プレスリリース ニュース 記事 取材 インタビュー 株価 掲示板",
    "social": "facebook instagram youtube twitter linkedin tiktok followers フォロワー いいね (@",
    "booking": "予約 クーポン 通販 宿泊プラン 格安 物件 ふるさと納税 観光",
    "official": "公式 オフィシャル ホームページ official ウェブサイト webサイト",
    "front": "トップ ホーム home top ようこそ welcome",
    "about": "会社概要 会社案内 企業情報 会社情報 法人概要 事務所概要 沿革 理念 挨拶"
    " あいさつ 事業内容 事業案内 製品情報 診療案内 医院案内 院長 について about",
    "contact": "問い合わせ 問合せ アクセス お知らせ プライバシー contact",
    "hiring": "採用 リクルート recruit",
}
_CUE_OF = {word: kind for kind, words in _CUES.items() for word in words.split()}
_CUE = re.compile("|".join(map(re.escape, sorted(_CUE_OF, key=len, reverse=True))))
OWN_WORDS = re.compile("|".join(f"{_CUES['official']} {_CUES['about']}".split()))
THIRD_PARTY = frozenset(["jobs", "reviews", "registry", "map", "listing", "reference", "social"])

_BREAK = re.compile(r"\||::?| [-/・>] |[–—―‐−─│»«‹›【】]|(?<=[^ -~])[-/]|[-/](?=[^ -~])")
_MARKUP = re.compile(r"</?(?:strong|b|em|i|span|mark|br)\b[^<>]{0,200}>", re.IGNORECASE)
_TRIM = " 「」『』[]<>\"'“”.…!★☆■◆●~"
_DECORATION = re.compile(
    r"(?:役所|役場|庁)?[ の]?(?:\(?公式\)?|オフィシャル|official )?(?:コーポレート|企業)? ?"
    r"(?:ホームページ|(?:ウェブ|web ?)?(?:サイト|site)|hp|トップ(?:ページ)?|top|home|へようこそ)?"
)
_ONLY_FORM = re.compile(rf" ?(?:({LEGAL_FORM.pattern})(?: ?[^\W\d]{{1,6}}(?:会|学園|機構))?)? ?")
_FORM_BEFORE = re.compile(rf"({LEGAL_FORM.pattern})(?: ?[^\W\d]{{1,6}}(?:会|学園|機構))? ?$")
_FORM_AFTER = re.compile(rf" ?({LEGAL_FORM.pattern})")
_FAMILY = re.compile("医療|福祉|学校|宗教|会社|[社財]団")
_MAY_PRECEDE = ("公式", *"立会都道府県郡省")
_JOINED = re.compile(r"[ァ-ヺー々㐀-鿿]")
_KIND_OF_BODY = re.compile(
    "クリニック|歯科|医院|病院|薬局|事務所|小学校|中学校|学校|大学|幼稚園|保育園|工務店|製作所|商店|商事|産業|建設"
    "|組合|協会|商工会|銀行|新聞|ホテル|旅館|神社|教室|農園|裁判所|検察庁|グループ"
)
_FOUNDER = re.compile(".[都道府県市区町村]立")
_HARMLESS = re.compile(
    "役所|役場|グループ|公式|ホームページ|オフィシャル|採用|本社|本店|コーポレート|トップ|様"
)
_BRAND_WORD = re.compile("[a-z]{3,}|[ァ-ヺー]{3,}")


class Title(NamedTuple):
    place: str
    """Where and how the name stands."""
    stance: int
    cues: frozenset[str]
    brand: str
    """The last part, where it is not the name: usually the site's own name."""
    names_another: bool


def without_markup(text: str) -> str:
    """Engines mark the searched words in bold, and escape the rest."""
    return html.unescape(_MARKUP.sub("", text)) if "<" in text or "&" in text else text


def _cues_in(text: str) -> frozenset[str]:
    return frozenset(map(_CUE_OF.__getitem__, _CUE.findall(text)))


def find_name(text: str, name: Name) -> tuple[str, str] | None:
    """The text before and after the name."""
    for form in name.forms:
        before, found, after = text.rpartition(form)
        if found:
            return before, after
    if " " in text or "・" in text:
        before, found, after = squeezed(text).rpartition(name.identity or name.core)
        if found:
            return before, after
    return None


def _family(legal_form: str) -> str:
    """Other bodies than companies write their form loosely: 医療法人 for 医療法人社団."""
    found = _FAMILY.search(legal_form)
    return found[0] if found else ""


def _is_namesake(before: str, after: str, name: Name) -> str:
    """`other-form` for 有限会社 in place of 株式会社, `longer-name` for 山田製作所販売."""
    leading, trailing = _FORM_BEFORE.search(before[-24:]), _FORM_AFTER.match(after)
    written = leading or trailing
    if written and name.legal_form:
        if name.legal_form.endswith("会社"):
            expected = leading if name.legal_form_first else trailing
            if not expected or expected[1] != name.legal_form:
                return "other-form"
        elif _family(written[1]) != _family(name.legal_form):
            return "other-form"
    if not trailing and _JOINED.match(after) and not _HARMLESS.match(after):
        return "longer-name"
    if not leading and _JOINED.match(before[-1:]) and not before.endswith(_MAY_PRECEDE):
        return "longer-name"
    return ""


def _has_another_founder(title: str, name: Name) -> bool:
    """松山市立中央図書館 is not 宇和島市立中央図書館."""
    founder = _FOUNDER.search(name.core) if "立" in title else None
    return bool(founder and founder[0] not in title and _FOUNDER.search(title))


def read_title(title: str, name: Name) -> Title:
    if not title:
        return Title("blank", BLANK, frozenset(), "", False)
    around = find_name(title, name)
    if around is None:
        parts = _BREAK.split(title)
        brand = parts[-1].strip() if len(parts) > 1 else ""
        half = max(2, len(name.core) // 2)
        ends = name.core[:half], name.core[-half:]
        is_partial = len(name.core) > 3 and (ends[0] in title or ends[1] in title)
        body = _KIND_OF_BODY.search(title)
        is_another = bool((body and body[0] not in name.core) or LEGAL_FORM.search(title))
        is_another = is_another or _has_another_founder(title, name)
        place = "part-of-name" if is_partial else "no-name"
        return Title(place, ABSENT, _cues_in(title), brand, is_another)
    *earlier, before = _BREAK.split(around[0])
    after, *later = _BREAK.split(around[1])
    head, tail = "|".join(earlier).strip("| "), "|".join(later).strip("| ")
    namesake = _is_namesake(before, after, name)
    before, after = before.strip(_TRIM), after.rstrip(_TRIM).lstrip("」』]")
    if namesake:
        place, stance = namesake, NAMESAKE
    else:
        if form := _FORM_AFTER.match(after):
            after = after[form.end() :]
        opens = bool(_ONLY_FORM.fullmatch(before) or _DECORATION.fullmatch(before))
        closes = bool(_DECORATION.fullmatch(after.strip()))
        place, stance = _place(opens, closes, bool(head), bool(tail), after[:2])
    return Title(
        place,
        stance,
        _cues_in("|".join(around)),
        later[-1].strip() if tail else "",
        bool(LEGAL_FORM.search(tail) or LEGAL_FORM.search(head)),
    )


def _place(opens: bool, closes: bool, head: bool, tail: bool, follows: str) -> tuple[str, int]:
    if opens and closes:
        if not tail:
            return ("name-last" if head else "name-only"), SIGNS
        return ("name-in-middle", LEADS) if head else ("name-first", LEADS)
    if closes:
        return ("phrase-ends-in-name", LEADS) if tail else ("ends-in-name", SIGNS)
    if follows.startswith("の"):
        return "something-of-name", MENTIONS
    if "(" in follows:
        return "name-then-brackets", MENTIONS
    if opens and follows.startswith((" ", "・")):
        return "name-then-words", LEADS
    return ("starts-with-name" if opens else "name-in-sentence"), MENTIONS


def read_description(text: str, name: Name) -> str:
    if not text:
        return "blank"
    around = find_name(text, name)
    if around is None:
        return "no-name"
    return "namesake" if _is_namesake(*around, name) else "has-name"


@lru_cache(maxsize=1 << 12)
def is_brand_of(brand: str, stem: str) -> bool:
    """Whether a title's last part is the domain's name, as マイナビ2027 is mynavi's."""
    letters = stem.replace("-", "")
    for word in _BRAND_WORD.findall(brand):
        if word.isascii():
            if word in letters:
                return True
        elif len(heard := sound(hepburn(word))) > 1 and heard in sound(letters):
            return True
    return False
