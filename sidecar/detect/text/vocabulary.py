"""The words that tell credits from story. All are matched in lower case and without accents."""

import re


def _any_of(words: str, pattern: str = r"\b(?:{})\b") -> re.Pattern[str]:
    """In `words`, `_` is a space that the reader may have lost, and `*` is the rest of a word."""
    return re.compile(pattern.format("|".join(words.split()).replace("_", " ?").replace("*", r"\w*")))


# Whole words, in the plural or feminine too. Words that are common on signs are left out.
JOB_TITLES = _any_of(
    r"""
    directed(?:_by)? director produced(?:_by)? producer production written(?:_by)? writer screenplay teleplay story_by
    created_by developed_by based_on starring cast casting crew editor editorial edited(?:_by)? editing music(?:_by)?
    musician composer composed cinematograph* photography camera steadicam focus_puller clapper sound mixer recordist
    foley adr boom_op* gaffer grip best_boy electrician rigg(?:er|ing) lighting costume wardrobe make-?_up stylist
    stunt design designer decorator supervis(?:or|ing) coordinator assistant animat(?:or|ion|ed) storyboard layout
    composit(?:or|ing) effects vfx colou?rist script continuity prop(?:erty)?_master props narrat(?:or|ed|ion) voices
    performed_by orchestra* choreograph* artist operator accountant location_manager unit_manager researcher
    consultant engineer technician catering special_thanks thanks_to featuring presented_by hosted_by dubbing
    translat(?:or|ion|ed) adaptation subtitles lyrics
    \w{0,8}regie regisseur* drehbuch buch kamera schnitt musik darsteller produzent produktion* redaktion ton tonmeister
    kostum* szenenbild synchron(?:studio|isation|buch)? dialog(?:buch|hi)? sprecher ubersetz*
    realis(?:e|ateur|atrice|ation) scenario montage musique product(?:eur|rice) directeur directrice direction_art*
    decors doublage traduc(?:tion|cion|ao)
    direccion dirigid[oa] guion productor produccion reparto montaje sonido vestuario fotografia doblaje maquillaje
    regia sceneggiatura montaggio produttor produzione doppiaggio scenografia costumi
    direcao diretor roteiro elenco producao produtor edicao figurino dublagem
    regi regissor manus klipp* producent geluid muziek ohjaus ohjaaja kasikirjoitus leikkaus tuottaja kuvaus
    rezyser* scenariusz zdjecia muzyka montaz obsada rezie scenar hudba rendez* yonetmen senaryo yapimc* kurgu muzik
    sutradara penulis
    """,
    r"\b({})(?:s|es?|as?|in|en)?\b",
)
JOB_TITLES_CJK = _any_of(
    """
    監督 脚本 原作 演出 作画 原画 動画 美術 撮影 編集 音響 音楽 制作 製作 出演 企画 色彩 背景 仕上 録音 効果
    照明 構成 協力 主題歌 作詞 作曲 編曲 キャスト スタッフ プロデュ コンテ デザイン 导演 導演 编剧 編劇 制片 製片
    监制 監製 主演 演员 演員 摄影 攝影 剪辑 剪輯 美术 音乐 音樂 出品 配音 灯光 录音 策划 鸣谢
    """,
    "{}",
)
# Guests are named over an episode's first scene, and not in its titles.
GUESTS = _any_of("guests? also_starring co-?starring gast(?:stars?)? invit[eéa]\\w* ospit[ei]")
# What only the owner of a work writes. It makes a credit of a line that is no sentence.
OWNERSHIP = _any_of(
    r"""
    © www\. \.(?:com|org|net)\b \b(?:copyright|rights_reserved|licensed|in_association_with|courtesy_of|distributed_by)
    \b(?:productions|pictures|studios|television|entertainment|films|inc|ltd|llc|gmbh)\b
    """,
    "{}",
)
# Phrases of small print, thanks and dedications. A sentence with one tells no story, but it opens no credits either.
NOTICES = _any_of(
    r"""
    © rights_reserved fictitious fictional coincidental motion_picture unauthori[sz]ed animals_were tax_credit trademark
    www\. \.com\b \.org\b droits_reserves derechos_reservados rechte_vorbehalten diritti_riservati direitos_reservados
    filmed_(?:on|in|at|with|entirely|before) on_location in_association_with participation_of financial_(?:assi|supp)
    courtesy_of protected_under first_publication distributed_by licensed_(?:as|under|by) under_licen[sc]e
    soundtrack_(?:album|avail|on) any_(?:similarity|resemblance) civil_liabilit フィクション
    \bthank(?:s\b|_you|\b) grateful gratitude \bdedicated_to in_(?:loving_)?memory (?:made|been)_possible
    \bmerci\b remerci \bdanken?\b gracias agradec \bgrazie ringrazi obrigad bedankt ありがとう 感謝 感谢
    """,
    "{}",
)
# Words that a story needs and credits do not. They also show a sentence that is set in capitals without a full stop.
NARRATIVE_WORDS = _any_of(
    r"""
    was were is are has have had did would she they his her their you we it nobody never later still after
    died remains became went lives lived years today
    fue fueron murio nunca despues anos ete fut sont jamais ans wurde wurden ist sind starb jahre spater
    stato furono anni foi foram depois werd zijn jaar blev zostal
    """
)
DATED = _any_of("in since until en desde depuis im_jahr seit nel em", r"\b(?:{}) (?:1[5-9]|20)\d\d\b")
LINKING_WORDS = _any_of("the of in to at for le les der die das und el los il")
# A sentence that starts so, and has no narrative word, carries on a list or a thank-you.
LIST_OPENERS = _any_of("and with for to", r"^(?:{})\b")
