"""Build a second corpus with the development corpus's builder: another seed, fonts and words, and more cases.

    python tests/benchmarks/second_corpus.py BUILDER_FOLDER OUT [CASE_PREFIX...]

It needs NumPy, Pillow and Debian's ffmpeg, espeak-ng, fonts-cabin, fonts-ebgaramond, fonts-freefont-ttf, fonts-lato,
fonts-noto-core, fonts-open-sans and fonts-vlgothic.
"""

# ruff: noqa: SIM905 (word lists read best as text)
import sys
from dataclasses import replace
from pathlib import Path

sys.path.insert(0, sys.argv[1])
import build
from build import AAC, FADE, FIXED_GOP, LOGO, SHORT, Episode, Part, cards, drama, roll, story

FONTS = build.FONTS / "truetype"
SCRIPT_FONTS = {"ru": "noto/NotoSerif-Regular.ttf", "ar": "noto/NotoNaskhArabic-Regular.ttf"}
NAMES = {
    "ru": "Анна Пётр Ольга Игорь Волков Орлова Зайцев Белова Громов".split(),
    "ar": "أحمد ليلى سمير هدى منصور حداد خليل نجار".split(),
}

build.FIRST = "Al Bernadette Caspian Yun Oluwaseun Fergus Di Lakshmi Ragnhild Joaquin Mo Thandiwe Perpetua".split()
build.LAST = "Wu Szczepanski D'Arcy Vandenberghe Paz McIlroy Aydin Ferreira-Cole Abe Underwood Blanc".split()
build.KANJI = "池橋阿部山下内村田中浜竹菊地久保木杉横"
build.ROLES = {
    "en": "Story Editor,Line Producer,Steadicam,Rigging,Greens,ADR Mixer,Wigs,Medic,Second Unit Director,Clapper,"
    "Catering,Post Supervisor,Property Master,Main Theme,Online".split(","),
    "dub": "Dialoghi italiani,Missaggio,Ondertiteling,Röster,Tekst polski,Dublagem,Grabación".split(","),
    "ja": "総作画監督,仕上げ,美術設定,撮影監督,音響効果,設定制作,選曲,広報".split(","),
    "ru": "Сценарий,Звукорежиссёр,Грим,Костюмы,Музыка,Директор".split(","),
    "ar": "سيناريو,إضاءة,ملابس,صوت,ديكور".split(","),
}
build.PROSE = [
    "The treaty held for nine years.",
    "IRIS COBB RETURNED TO TEACHING\nAND RETIRED IN 1998",
    "The wreck has not been found,\nthough divers search for it each spring",
    "Of the sixty men who set out,\nonly four came back.",
]
build.WORDS = "put it down whose coat is that ask your father nothing opens until monday keep walking".split()


def written(text, x="(w-tw)/2", y="h*0.4", size=14, more=""):
    return f"drawtext=text='{text}':fontsize=h/{size}:fontcolor=white:x={x}:y={y}{more}"


BOXED = ":box=1:boxcolor=0x205030:boxborderw=12"
SIGN = written("CENTRAL STATION\nPlatforms 1 to 9", "w*0.2+t*6", more=BOXED)
SHOP = written("MUSIC SHOP\nOpen Daily", "w*0.5-t*4", "h*0.3", more=BOXED)
TICKER = written("Markets fall as storm closes ports   " * 12, "w-t*90", "h*0.9", 20, BOXED)
PHONE = "drawbox=x=iw*0.3:w=iw*0.4:color=0x303848:t=fill," + ",".join(
    written(text, "w*0.32", f"h*{0.2 + 0.12 * n}", 22, f":enable='gt(t,{3 * n})'")
    for n, text in enumerate(["Mum", "where are you", "on my way", "Hurry up", "ok"])
)
HDR = "-pix_fmt yuv420p10le -color_primaries bt2020 -color_trc smpte2084 -colorspace bt2020nc"
PQ_LEVELS = "lutyuv=y=16+(pow(max(val-16\\,0)/219\\,0.6))*125"
X265 = "-c:v libx265 -preset ultrafast -x265-params log-level=error"
TWO_TRACKS = "-map 1:a -metadata:s:a:0 language=eng -metadata:s:a:1 language=deu"


def exact(part):
    """The builder adds up to 2 s to a part unless it has an effect."""
    return replace(part, effect=part.effect or "null")


MORE_CASES = {
    "more-ten-seconds": [Episode([story(), exact(cards(10))])],
    "more-fifteen-minutes": [Episode([story(), roll(900)], body_seconds=3000, kind="movie")],
    "more-cyrillic-cards": [Episode([story(), cards(language="ru")])],
    "more-cyrillic-over-picture": [Episode([story(), cards(40, "story", language="ru")])],
    "more-arabic-roll": [Episode([story(), roll(language="ar", size=0.045)])],
    "more-grain": [Episode([story(20, "dark"), cards(15), roll(25)], effect="noise=alls=14:allf=t")],
    "more-scope": [Episode([story(text="subtitles"), roll()], effect="scale=iw:ih*0.74,pad=iw:480:0:(oh-ih)/2")],
    "more-sign-before-credits": [Episode([story(), story(9, effect=SIGN), cards()])],
    "more-sign-before-cards-over-picture": [Episode([story(), story(9, effect=SIGN), cards(35, "story")])],
    "more-signs-only": [Episode([story(), story(12, effect=SIGN), story(12, effect=SHOP), story(10)])],
    "more-ticker": [Episode([story(60, effect=TICKER), roll(20)])],
    "more-phone": [Episode([story(), story(16, "dark", effect=PHONE), cards()])],
    "more-epilogue-over-picture": [Episode([story(), story(18, text="prose", effect="null"), cards(30, "story")])],
    "more-epilogue-only": [Episode([story(), FADE, story(24, "black", text="prose", effect="null")])],
    "more-epilogue-between": [Episode([story(), cards(15), story(12, "black", text="prose", effect="null"), roll()])],
    "more-subtitles-on-black": [Episode([story(), story(12, "black", text="subtitles"), roll()])],
    "more-preview": [Episode([story(), roll(), story(20, effect=written("NEXT TIME", size=8))])],
    "more-long-scene-after": [Episode([story(), roll(60), story(170)])],
    "more-last-scene-between-keyframes": [
        Episode([exact(story(130)), exact(roll(43)), exact(story(5))], video=FIXED_GOP)
    ],
    "more-scene-between-keyframes": [
        Episode([exact(story(130)), exact(cards(22)), exact(story(6)), exact(roll(30))], video=FIXED_GOP)
    ],
    "more-av1": [Episode(SHORT, video="-c:v libsvtav1 -preset 12 -g 160")],
    "more-hdr": [Episode([story(100), story(30, "dark"), roll(30)], video=f"{X265} {HDR}", effect=PQ_LEVELS)],
    "more-h264-ts": [Episode(SHORT, suffix="ts", video="-c:v libx264 -preset veryfast -g 48 -x264-params open-gop=1")],
    "more-no-audio": [Episode([story(), cards(), LOGO], audio="-an")],
    "more-late-intro": [drama(780, body_seconds=2400), drama(30, body_seconds=2400), drama(500, body_seconds=2400)],
    "more-two-tracks": [drama(50, 1, mux=TWO_TRACKS), drama(110, 1, audio=AAC, suffix="mp4")],
}


class Studio(build.Studio):
    def lettering(self, rng, part: Part, font):
        return super().lettering(rng, part, FONTS / SCRIPT_FONTS.get(part.language, font))


def name(rng, language, usual=build.name):
    return " ".join(rng.sample(NAMES[language], 2)) if language in NAMES else usual(rng, language)


build.Studio, build.name = Studio, name
KIT = replace(
    build.KIT,
    seed="held out",
    music=build.KIT.music[::-1],
    fonts=[
        build.FONTS / font
        for font in (
            "truetype/freefont/FreeMonoBold.ttf",
            "truetype/lato/Lato-Italic.ttf",
            "truetype/open-sans/OpenSans-CondBold.ttf",
            "opentype/ebgaramond/EBGaramond12-Regular.otf",
            "opentype/cabin/Cabin-Regular.otf",
        )
    ],
    japanese_font=FONTS / "vlgothic/VL-PGothic-Regular.ttf",
    films={},
)
build.build(KIT, build.CASES | MORE_CASES, Path(sys.argv[2]).resolve(), sys.argv[3:])
