"""Whether a line of text reads like a credit, like a sentence, or like neither."""

import re
import unicodedata
from dataclasses import dataclass
from enum import Enum, auto

ACCENTS = "[\u0300-\u036f]"
LOST_SPACE = re.compile("(?<=[a-z])(?=[A-Z])")
NUMBER = re.compile(r"\b\d+\b")
LEGIBLE = 0.85  # the model's certainty; scripts that it does not know come out as doubtful look-alikes
SENTENCE_SHAPE = 11  # line heights; names and job titles are seldom this long
WORDS_IN_A_NAME = 3


class Wording(Enum):
    CREDIT = auto()  # a job title, or the small print and company names that follow credits
    PROSE = auto()
    MAYBE_PROSE = auto()  # no job, and unlike a name: it has many words or a number
    OTHER = auto()  # names, and also signs
    ILLEGIBLE = auto()


def _any_of(words: str, pattern: str) -> re.Pattern[str]:
    return re.compile(pattern.format("|".join(words.split()).replace("_", " ?")))


# Stems, without accents, that begin a word. Words that are common on signs are left out or kept whole.
JOB_TITLES = _any_of(
    r"""
    directed director produce production written writer screenplay teleplay story_by created_by developed_by
    based_on starring cast\b casting crew\b editor edited editing music composer composed cinematograph photography
    camera\b sound\b mixer recordist foley boom_op gaffer grip\b best_boy electrician costume wardrobe make-?_up
    stylist stunt designer design\b decorat supervis coordinator assistant animat storyboard layout composit
    effects vfx colou?rist script continuity prop_master props\b narrat voices\b performed_by orchestr choreograph
    artist operator accountant line_prod location_manager unit_manager researcher consultant special_thanks thanks_to
    featuring presented_by hosted_by
    dubbing translat adaptation subtitl lyrics
    regie drehbuch buch\b kamera schnitt musik darsteller produzent produktion redaktion ton\b tonmeister kostum
    szenenbild synchron dialog sprecher ubersetz
    realis scenario montage musique product(?:eur|rice) directeur directrice direction_art decors doublage traduc
    direccion dirigid guion productor produccion reparto montaje sonido vestuario fotografia doblaje maquillaje
    regia sceneggiatura montaggio produttor produzione doppiaggio scenografia costumi
    direcao diretor roteiro elenco producao produtor edicao figurino dublagem
    regi\b regiss manus klipp producent geluid muziek ohjaus ohjaaja kasikirjoitus leikkaus tuottaja kuvaus
    rezyser scenariusz zdjecia muzyka montaz obsada rezie scenar hudba rendez yonetmen senaryo yapimc kurgu muzik
    sutradara penulis
    """,
    r"\b(?:{})",
)
JOB_TITLES_CJK = _any_of(
    """
    監督 脚本 原作 演出 作画 原画 動画 美術 撮影 編集 音響 音楽 制作 製作 出演 企画 色彩 背景 仕上 録音 効果
    照明 構成 協力 主題歌 作詞 作曲 編曲 キャスト スタッフ プロデュ コンテ デザイン 导演 導演 编剧 編劇 制片 製片
    监制 監製 主演 演员 演員 摄影 攝影 剪辑 剪輯 美术 音乐 音樂 出品 配音 灯光 录音 策划 鸣谢
    """,
    "{}",
)
SMALL_PRINT = _any_of(
    r"""
    © copyright rights_reserved licen[sc]e fictitious coincidental motion_picture unauthori[sz]ed animals_were
    tax_credit trademark www\. \.com\b \.org\b droits derechos rechte diritti direitos フィクション
    filmed_(?:on|in|at|with|entirely|before) on_location in_association_with participation_of financial_(?:assi|supp)
    (?:wish|wishes|like)_to_thank gratefully_ack courtesy_of protected_under_the first_publication distributed_by
    soundtrack_(?:album|avail|on) any_(?:similarity|resemblance) civil_liabilit
    """,
    "{}",
)
COMPANY = _any_of("productions pictures studios television entertainment films inc ltd llc gmbh", r"\b(?:{})\b")
# For sentences set in capitals without a full stop: words that they need and credits do not.
SENTENCE_WORDS = _any_of(
    r"""
    was were is are has have had she they his her their you we it never later still after died remains became
    went lives lived would years today
    fue fueron murio nunca despues anos ete fut sont jamais ans wurde wurden ist sind starb jahre spater
    stato furono anni foi foram depois werd zijn jaar blev zostal
    """,
    r"\b(?:{})\b",
)
DATED = _any_of("in since until en desde depuis im_jahr seit nel em", r"\b(?:{}) (?:1[5-9]|20)\d\d\b")
LINKING_WORDS = _any_of("the of in to at for le les der die das und el los il", r"\b(?:{})\b")
# A full stop after an initial or a short abbreviation (A.C.E., Jr., Inc.) ends no sentence.
SENTENCE_END = re.compile(r"(?:(?<!\.\w)(?<!\b\w)(?<!\b(?:jr|sr|co))(?<!\b(?:inc|ltd|llc))\.|[!?])[\"'”’]?$")  # noqa: RUF001
# Titles in Japanese and Chinese often have no full stop, but their particles and verb endings show.
CJK_SENTENCE = re.compile(
    r"。|[\u3400-\u9fff],[\u3400-\u9fff]{4}|(?:[\u3041-\u3096][\u3400-\u9fff、]+){2}[\u3041-\u3096]"
    r"|[\u30a1-\u9fff][はがをにも].*[\u3041-\u9fff][たるいすだ]$|[\u3400-\u9fff]{4}[了的是]|[了的是][\u3400-\u9fff]{4}"
)


@dataclass(frozen=True)
class Reading:
    wording: Wording
    jobs: frozenset[str] = frozenset()  # the stems of the job titles in it


def judge_line(text: str, certainty: float, shape: float) -> Reading:
    """`shape` is the line's width over its height. Doubt between a sentence and a credit goes to the sentence."""
    text = unicodedata.normalize("NFKC", text)
    folded = _folded(text)
    if SMALL_PRINT.search(folded):
        return Reading(Wording.CREDIT)
    jobs = frozenset(JOB_TITLES.findall(_folded(LOST_SPACE.sub(" ", text))) + JOB_TITLES_CJK.findall(folded))
    words = [word for word in text.split() if word[0].isalpha()]
    lower_case = sum(word[0].islower() for word in words)
    if (
        (SENTENCE_END.search(folded) and (len(words) >= 3 or lower_case or shape >= SENTENCE_SHAPE / 2))
        or (SENTENCE_WORDS.search(folded) and len(words) >= 3)
        or DATED.search(folded)
        or (LINKING_WORDS.search(folded) and len(words) >= 5 and not jobs)
        or CJK_SENTENCE.search(folded)
        # "Written and directed by" is mostly lower case too, but short.
        or (len(words) >= (6 if jobs else 4) and lower_case > len(words) / 2)
        or (certainty < LEGIBLE and shape >= SENTENCE_SHAPE and not jobs)
    ):
        return Reading(Wording.PROSE)
    if COMPANY.search(folded):
        return Reading(Wording.CREDIT)
    if jobs:
        return Reading(Wording.CREDIT, jobs)
    if certainty < LEGIBLE:
        return Reading(Wording.ILLEGIBLE)
    is_no_name = sum(len(word) > 1 for word in words) > WORDS_IN_A_NAME or NUMBER.search(text)
    return Reading(Wording.MAYBE_PROSE if is_no_name else Wording.OTHER)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", re.sub(ACCENTS, "", unicodedata.normalize("NFD", text.casefold())))
