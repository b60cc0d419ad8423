"""Whether a page is about the place where the organisation is."""

import re
from typing import NamedTuple

from furiwake.features.folding import fold

_TABLE = """北海道 hokkaido 青森県 aomori 岩手県 iwate 宮城県 miyagi 秋田県 akita 山形県 yamagata
福島県 fukushima 茨城県 ibaraki 栃木県 tochigi 群馬県 gunma 埼玉県 saitama 千葉県 chiba 東京都 tokyo
神奈川県 kanagawa 新潟県 niigata 富山県 toyama 石川県 ishikawa 福井県 fukui 山梨県 yamanashi
長野県 nagano 岐阜県 gifu 静岡県 shizuoka 愛知県 aichi 三重県 mie 滋賀県 shiga 京都府 kyoto
大阪府 osaka 兵庫県 hyogo 奈良県 nara 和歌山県 wakayama 鳥取県 tottori 島根県 shimane 岡山県 okayama
広島県 hiroshima 山口県 yamaguchi 徳島県 tokushima 香川県 kagawa 愛媛県 ehime 高知県 kochi
福岡県 fukuoka 佐賀県 saga 長崎県 nagasaki 熊本県 kumamoto 大分県 oita 宮崎県 miyazaki
鹿児島県 kagoshima 沖縄県 okinawa"""
PREFECTURES = dict(zip(_TABLE.split()[::2], _TABLE.split()[1::2], strict=True))
_OF_ROMAJI = {romaji: prefecture for prefecture, romaji in PREFECTURES.items()}
# A site goes by the last of these that any of its pages shows.
AGREEMENTS = (
    "unmentioned",
    "other-town",
    "same-prefecture",
    "elsewhere",
    "same-town",
    "same-street",
)

_PREFECTURE = re.compile("|".join(PREFECTURES))
_MUNICIPALITY = (
    r"(?:[^\W\d市]{1,4}郡(?=[^市]{1,5}[町村]))?"
    r"(四日市市|廿日市市|野々市市|(?<!郡)[^\W\d区]{1,6}?市|[^\W\d]{1,6}?[区町村])"
)
_ADDRESS = re.compile(rf"({_PREFECTURE.pattern})?(?:{_MUNICIPALITY})?(?:[^\W\d]{{1,4}}区)?(\D*)")
_POSTCODE = re.compile(r"^(?:日本,?)?〒?(?:\d{3}\D?\d{4})?")
_NO_ADDRESS = {"不明", "なし", "無し", "同上", "未定", "未登録", "非公開", "n/a", "#n/a", "ー"}
_CITY = re.compile(r"[一-龥][市区](?![場民販街分別画])")


def looks_like_address(word: str) -> bool:
    found = _ADDRESS.match(word)
    if not found:
        return False
    is_street = found.end() < len(word)
    # 木村 alone is more often a surname than a village.
    is_town = found[2] and (is_street or found[2].endswith(("市", "区")))
    return bool(found[1] or is_town) and (not found[3] or is_street)


def prefecture_in(site: str) -> str:
    """The prefecture under which a host such as city.fuchu.tokyo.jp is registered, if any."""
    *first, region, _ = f"..{site}".split(".")
    return _OF_ROMAJI.get(region, "") if any(first) else ""


class Address(NamedTuple):
    prefecture: str
    municipality: str
    district: str

    @classmethod
    def parse(cls, text: str) -> "Address | None":
        text = fold(text[:200])
        if text in _NO_ADDRESS:
            return None
        found = _ADDRESS.match(_POSTCODE.sub("", text.replace(" ", "")))
        if found and (found[1] or found[2]):
            district = re.sub(r"^大?字|[一二三四五六七八九十]+丁目.*", "", found[3])[:4]
            return cls(found[1] or "", found[2] or "", district if len(district) > 1 else "")
        for prefecture in PREFECTURES:
            if text == prefecture[:-1]:
                return cls(prefecture, "", "")
        # An address abroad, or a bare place name.
        return cls("", text[:40], "") if any(map(str.isalpha, text)) else None

    @property
    def area(self) -> str:
        return self.prefecture + self.municipality

    def agreement(self, text: str, site: str, name: str) -> str:
        """How the places in a page's folded text and host compare with this one.

        A place that is part of the name says nothing: both cities called 府中市 mention 府中市.
        """
        named = {*_PREFECTURE.findall(text), prefecture_in(site)} - {""}
        region = ""
        if self.prefecture and named:
            region = "same-prefecture" if self.prefecture in named else "elsewhere"
        local = self.municipality not in name
        if region != "elsewhere" and local and self.municipality in text:
            return "same-street" if self.district and self.district in text else "same-town"
        if local and region != "elsewhere" and len(town := self.municipality[:-1]) > 1:
            if town in text and town not in name and town not in self.prefecture:
                return "same-town"
            if _CITY.search(text):
                return "other-town"
        return region or "unmentioned"
