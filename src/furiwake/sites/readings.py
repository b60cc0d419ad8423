"""The Latin spellings that each word of a name may take in a URL."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import Any, NamedTuple

import fugashi
import jaconv
import unidic_lite

# Words for a kind of business or body, which many names share, and their usual translations.
_TRADES = """
日本 nihon nippon japan
市 city|町 town|村 vill village|区 city ward|県 pref|府 pref|都 metro|役所 city|役場 town
工業 industry industries ind|産業 industry ind|化学 chemical chem|化成 chemical chem
銀行 bank bk|電気 electric elec|電機 electric elec|電子 electronics|電力 power epco
電工 electric|製薬 pharma|薬品 pharma|製作 mfg works ss|製造 mfg|鉄工 iron tekko
鉄道 railway rail|電鉄 railway|建設 construction|工務 koumuten komuten home|建築 architect
設計 design sekkei|不動 estate fudosan|商事 trading|商会|商店 shop|物産|興業|工事|総研 ri
製鉄 steel|塗料 paint|鉱山 mining|重工 heavy|食品 foods food|製菓|酒造 sake|運輸 transport|運送
物流 logistics|交通 bus|倉庫|印刷 print printing|自動 auto motor|機械 machine machinery|精機
精工|精密 precision|金属 metal|製鋼 steel|製紙 paper|証券 securities sec|保険 insurance
生命 life|信用 shinkin|金庫 bank|技研|技術 tech|情報 info|通信 telecom|開発
病院 hospital hosp hp|医院 clinic cl|診療 clinic|歯科 dental dc|眼科 eye ganka|内科 clinic|外科
整形 seikei|小児 kids|動物 animal ah|薬局 pharmacy|医療 medical med|医学 med
大学 university univ u|高等 high hs h|高校 high hs|中学 jhs|小学 es|学校 school|学園|学院
幼稚 kindergarten|保育 hoikuen|図書 library lib|美術 museum art|博物 museum|水族 aquarium
研究 lab research|法律 law|会計 tax kaikei|税理 tax|事務 office|旅館|温泉 onsen|協会|組合
商工 cci|会議|裁判 courts|警察 police|消防 fire|税務 nta|法務 houmukyoku|労働 roudoukyoku|地方
附属|付属|市立 city|県立 pref|町立 town|国立|総合|中央 central|国際 international
所 works institute|店|組 gumi|社 sha|院|部|庁|局|館|園|会|立|産|車|士|センター|クリニック cl
ホテル|グループ|ホールディングス holdings hd hldgs|ホールディング holdings hd|サービス|システム
システムズ|コーポレーション corp|ジャパン jp|テクノロジー tech|フーズ foods|ガス|バス|ホーム
"""
TRADES = {word: tuple(rest) for word, *rest in map(str.split, re.split("[|\n]", _TRADES.strip()))}
_TRANSLATIONS = {"東": ("east",), "西": ("west",)}
_LITTLE_WORDS = {"of", "the", "for", "and", "de", "の", "と"}

_LETTERS = """
エー a エイ a ビー b シー c ディー d ディ d デー d イー e エフ f ジー g エイチ h エッチ h アイ i
ジェイ j ジェー j ケイ k ケー k エル l エム m エヌ n オー o ピー p キュー q アール r エス s
ティー t ティ t テー t ユー u ブイ v ダブリュー w エックス x ワイ y ゼット z
"""
_LETTER_OF = dict(zip(_LETTERS.split()[::2], _LETTERS.split()[1::2], strict=True))
_LETTER = re.compile("|".join(sorted(_LETTER_OF, key=len, reverse=True)))
_SPELT_OUT = re.compile(f"(?:(?:{_LETTER.pattern})・?){{2,}}|^(?:{_LETTER.pattern})")

_KUNREI = {"shi": "si", "chi": "ti", "tsu": "tu", "fu": "hu", "ji": "zi", "sh": "sy", "ch": "ty"}
_ENGLISH_LETTERS = [("r", "l"), ("k", "c"), ("b", "v"), ("shi", "ci"), ("se", "ce"), ("ji", "gi")]
_HEPBURN = re.compile("|".join(_KUNREI))
_MORA = re.compile("[ァ-ヺ][ァィゥェォャュョ]?|ー")
_HEARD = {
    "ph": "f",
    "tech": "tk",
    "chem": "km",
    "chr": "kr",
    "tsu": "t",
    "tz": "t",
    "x": "ks",
    "ng": "n",
}
_HEARD |= dict.fromkeys(["ce", "ci", "cy", "ch", "th", "ge", "gy"], "s")
_HEARD |= {"tion": "sn", "mb": "nb", "mp": "np"}
# The last choice is an r that only lengthens a vowel, as in partners.
_DIGRAPH = re.compile("|".join([*sorted(_HEARD, key=len, reverse=True), "r(?![aeiouy])"]))
_CONSONANTS = bytes.maketrans(b"cqzjvl", b"kkssbr")
_UNHEARD = b"aeiouyhw-'0123456789"
_LONG_O = re.compile("o[ou-]")
_ACCENTED = re.compile("[À-ž]")
_RUNS = re.compile(r"[a-z]+|[0-9]+|[ぁ-ゖァ-ヺー々㐀-鿿]+")


class Word(NamedTuple):
    surface: str
    spellings: frozenset[str]
    beginnings: frozenset[str]
    """Every beginning of every spelling."""
    initials: frozenset[str]
    sound: str
    common: bool
    """A word such as 工業, which tells little about whose name it is."""
    place: bool

    @classmethod
    def spelt(cls, surface: str, spellings: set[str], romaji: str, place: bool = False) -> "Word":
        spellings = spellings - {""}
        return cls(
            surface,
            frozenset(spellings),
            frozenset([text[: end + 1] for text in spellings for end in range(len(text))]),
            frozenset([text[0] for text in spellings]),
            sound(romaji),
            surface in TRADES or surface in _LITTLE_WORDS,
            place,
        )


@cache
def tagger() -> Any:
    folder = unidic_lite.DICDIR
    return fugashi.GenericTagger(f'-r "{folder}/mecabrc" -d "{folder}"')


def morphemes(text: str) -> list[str]:
    """One line a morpheme: surface, pronunciation, reading, lemma, part of speech, by tabs.

    Text, unlike MeCab's nodes, stays valid while another thread uses the tagger.
    """
    lines: list[str] = tagger().parse(text).split("\n")
    return lines[:-1]


@cache
def _mora(kana: str) -> str:
    return str(jaconv.kata2alphabet(kana)).replace("x", "").replace("du", "zu")


def hepburn(katakana: str) -> str:
    """Romaji, with ー as a hyphen."""
    morae = [_mora(kana) if kana != "ッ" else "?" for kana in _MORA.findall(katakana)]
    romaji = "".join(morae)
    return re.sub(r"\?+([a-z]?)", r"\1\1", romaji) if "?" in romaji else romaji


@lru_cache(maxsize=1 << 14)
def romanised(katakana: str) -> frozenset[str]:
    """Hepburn and Kunrei, with each way to write a long vowel: koube, kobe and kohbe."""
    written = hepburn(katakana)
    plain = written.replace("-", "")
    short = plain.replace("ou", "o").replace("oo", "o").replace("uu", "u")
    forms = {plain, short, _LONG_O.sub("oh", written).replace("-", ""), plain.replace("j", "jy")}
    forms |= {_HEPBURN.sub(lambda found: _KUNREI[found[0]], form) for form in (plain, short)}
    forms |= {short.replace("nb", "mb").replace("nm", "mm"), short.replace("cch", "tch")}
    return frozenset(forms - {""})


def sound(spelling: str) -> str:
    """The consonants as Japanese hears them, so that menikon and menicon are both mnkn."""
    heard = _DIGRAPH.sub(_as_heard, spelling).encode(errors="ignore")
    return once_each(heard.translate(_CONSONANTS, _UNHEARD).decode())


def _as_heard(digraph: re.Match[str]) -> str:
    return _HEARD.get(digraph[0], "")


def once_each(consonants: str) -> str:
    kept = last = ""
    for consonant in consonants:
        if consonant != last:
            kept += consonant
            last = consonant
    return kept


@lru_cache(maxsize=1 << 16)
def _word(line: str) -> Word:
    surface, pronunciation, reading, lemma, part, *_ = line.split("\t")
    heard = romanised(pronunciation)
    spellings = {*heard, *romanised(reading)}
    english = re.sub("[^a-z]", "", lemma.partition("-")[2].lower())
    if not english and "ァ" <= surface[0] <= "ヺ":
        # A coined word may be spelt as if it were English.
        spellings |= {spelling.replace(*swap) for spelling in heard for swap in _ENGLISH_LETTERS}
    if not heard:
        # An unknown word comes back as it was written.
        pronunciation = jaconv.hira2kata(surface)
        spellings |= romanised(pronunciation)
    if english and surface.endswith(("ズ", "ス", "ツ")) and not english.endswith("s"):
        spellings.add(english + "s")
    spellings |= {english, *TRADES.get(surface, ()), *_TRANSLATIONS.get(surface, ())}
    return Word.spelt(surface, spellings, hepburn(pronunciation), "地名" in part)


def read(text: str) -> list[Word]:
    """The words of a folded name."""
    words: list[Word] = []
    for run in _RUNS.findall(_ACCENTED.sub(_unaccented, text)):
        words += [Word.spelt(run, {run[:40]}, run)] if run.isascii() else map(_word, morphemes(run))
    return words


def _unaccented(letter: re.Match[str]) -> str:
    return unicodedata.normalize("NFD", letter[0])[0]


def with_letters(text: str) -> str:
    """Turn letters spelt in katakana back into letters: エヌ・ティ・ティ is ntt."""
    return _SPELT_OUT.sub(
        lambda run: "".join(map(_LETTER_OF.__getitem__, _LETTER.findall(run[0]))), text
    )


@lru_cache(maxsize=1 << 13)
def kanji(character: str) -> Word:
    """Every reading that the dictionary has for one character, as 名 is mei in meigin."""
    lines = (line.split("\t") for line in tagger().nbest(character, 16).split("\n"))
    readings = {fields[2] for fields in lines if len(fields) > 2}
    return Word.spelt(character, set().union(*map(romanised, readings)), "")
