"""The parts that a generated video is made of: a background, optional lettering over it, and a sound."""

import random
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

Colour = tuple[int, int, int]
Size = tuple[int, int]
# Seconds since the part began -> a frame (RGB) or a mask of ink (L).
Painter = Callable[[float], Image.Image]

BLACK: Colour = (0, 0, 0)
WHITE: Colour = (235, 235, 235)
LINES_PER_SCREEN = 11
# Screen heights a second; real rolls take about ten seconds to cross.
ROLL_SPEED = 0.1

ROLES = (
    *("Director", "Producer", "Writer", "Editor", "Composer", "Casting", "Art Director", "Costume Design", "Gaffer"),
    *("Sound Mixer", "Key Grip", "Colourist", "Camera Operator", "Set Decorator", "Foley Artist", "Make-up", "Stunts"),
)
# Names are strung together from syllables, so that they are nobody's.
SYLLABLES = ("al", "ber", "cor", "da", "el", "fen", "gar", "hol", "is", "kel", "lo", "mar", "nor", "ren", "tav", "vin")
SENTENCES = (
    "We should have turned back at the river.",
    "Nobody in the village spoke of it again.",
    "I told you that the door was never locked.",
    "Three years later, the ship came home empty.",
    "What did you see when the lights went out?",
    "She kept the letter for the rest of her life.",
    "It will be dark before we reach the coast.",
)


@dataclass(frozen=True)
class Scenery:
    """A moving, textured picture with a cut every `shot_seconds`, and no lettering."""

    brightness: float = 1.0
    shot_seconds: float = 5.0


@dataclass(frozen=True)
class Part:
    """A stretch of video. Use `dataclasses.replace` for a mix that the functions below do not make."""

    name: str
    seconds: float
    background: Colour | Scenery = BLACK
    lettering: Callable[[Size, float, random.Random], Painter] | None = None
    ink: Colour = WHITE
    chapter: str | None = None
    # Parts with the same tune look and sound alike in every file. None is filler, unique to the file's seed.
    tune: int | None = None

    def painter(self, size: Size, rng: random.Random) -> Painter:
        backdrop = _backdrop(self.background, size, rng.getrandbits(32))
        if self.lettering is None:
            return backdrop
        mask = self.lettering(size, self.seconds, rng)

        def paint(at: float) -> Image.Image:
            frame = backdrop(at)
            frame.paste(self.ink, mask=mask(at))
            return frame

        return paint


def story(seconds: float, *, chapter: str | None = None, tune: int | None = None) -> Part:
    return Part("story", seconds, Scenery(), chapter=chapter, tune=tune)


def dark_story(seconds: float, *, chapter: str | None = None, tune: int | None = None) -> Part:
    return Part("dark_story", seconds, Scenery(brightness=0.12), chapter=chapter, tune=tune)


def black(seconds: float, *, chapter: str | None = None, tune: int | None = None) -> Part:
    return Part("black", seconds, chapter=chapter, tune=tune)


def theme(seconds: float, tune: int, *, chapter: str | None = None) -> Part:
    return Part("theme", seconds, Scenery(shot_seconds=2.5), _title, chapter=chapter, tune=tune)


def subtitles(seconds: float, *, chapter: str | None = None, tune: int | None = None) -> Part:
    return Part("subtitles", seconds, Scenery(), _subtitles, chapter=chapter, tune=tune)


def credits_roll(
    seconds: float,
    *,
    background: Colour | Scenery = BLACK,
    ink: Colour = WHITE,
    chapter: str | None = None,
    tune: int | None = None,
) -> Part:
    """Roles and names scrolling upwards, with lettering on screen from the first frame to the last."""
    return Part("credits_roll", seconds, background, _roll, ink, chapter, tune)


def credit_cards(
    seconds: float,
    *,
    background: Colour | Scenery = BLACK,
    ink: Colour = WHITE,
    chapter: str | None = None,
    tune: int | None = None,
) -> Part:
    return Part("credit_cards", seconds, background, _cards, ink, chapter, tune)


def prose(
    seconds: float,
    *,
    background: Colour | Scenery = BLACK,
    ink: Colour = WHITE,
    chapter: str | None = None,
    tune: int | None = None,
) -> Part:
    """Sentences on a card, like an epilogue: lettering that is story."""
    return Part("prose", seconds, background, _prose, ink, chapter, tune)


def _backdrop(background: Colour | Scenery, size: Size, seed: int) -> Painter:
    if not isinstance(background, Scenery):
        return lambda at: Image.new("RGB", size, background)
    width, height = size
    margin = width // 4

    @lru_cache(maxsize=1)
    def canvas(shot: int) -> Image.Image:
        rng = np.random.default_rng([seed, shot])
        light = rng.uniform(50, 190, 3) + rng.normal(0, 30, (4, 6, 3)).repeat(9, axis=0).repeat(10, axis=1)
        small = Image.fromarray(light.clip(0, 255).astype(np.uint8)).resize((6, 4)).resize((60, 36))
        grain = (np.asarray(small) + rng.normal(0, 12, (36, 60, 1))).clip(0, 255) * background.brightness
        picture = Image.fromarray(grain.astype(np.uint8)).resize((width + margin, height), Image.Resampling.BILINEAR)
        draw = ImageDraw.Draw(picture)
        for _ in range(3):
            x, y, radius = rng.uniform(0, width), rng.uniform(0, height), rng.uniform(0.12, 0.3) * height
            fill = tuple(int(level * background.brightness) for level in rng.uniform(20, 235, 3))
            draw.ellipse((x - radius, y - radius * 1.4, x + radius, y + radius * 1.4), fill=fill)
        return picture

    def paint(at: float) -> Image.Image:
        shot, progress = divmod(at / background.shot_seconds, 1)
        left = round(margin * (progress if shot % 2 else 1 - progress))
        return canvas(int(shot)).crop((left, 0, left + width, height))

    return paint


def _name(rng: random.Random) -> str:
    return " ".join("".join(rng.sample(SYLLABLES, count)).capitalize() for count in (2, 3))


def _font(size: Size) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size[1] / LINES_PER_SCREEN * 0.7)


def _roll(size: Size, seconds: float, rng: random.Random) -> Painter:
    width, height = size
    sheet = Image.new("L", (width, round(height * (1 + ROLL_SPEED * seconds))))
    draw, font = ImageDraw.Draw(sheet), _font(size)
    for y in range(height // 3, sheet.height, height // LINES_PER_SCREEN):
        draw.text((width * 0.47, y), rng.choice(ROLES), 255, font, anchor="ra")
        draw.text((width * 0.51, y), _name(rng), 255, font, anchor="la")

    def paint(at: float) -> Image.Image:
        top = round(at * ROLL_SPEED * height)
        return sheet.crop((0, top, width, top + height))

    return paint


def _pages(size: Size, seconds: float, page_seconds: float, centre: float, text: Callable[[], str]) -> Painter:
    """Still pages of centred text; `centre` is their middle as a share of the height."""
    texts = [text() for _ in range(int(seconds / page_seconds) + 1)]
    font = _font(size)

    @lru_cache(maxsize=1)
    def page(index: int) -> Image.Image:
        mask = Image.new("L", size)
        middle = (size[0] / 2, size[1] * centre)
        ImageDraw.Draw(mask).multiline_text(middle, texts[index], 255, font, "mm", size[1] / 35, "center")
        return mask

    return lambda at: page(int(at / page_seconds))


def _cards(size: Size, seconds: float, rng: random.Random) -> Painter:
    def card() -> str:
        return "\n\n".join(f"{role}\n{_name(rng).upper()}" for role in rng.sample(ROLES, 2))

    return _pages(size, seconds, 3, 0.5, card)


def _title(size: Size, seconds: float, rng: random.Random) -> Painter:
    return _pages(size, seconds, seconds + 1, 0.5, lambda: _name(rng).upper())


def _prose(size: Size, seconds: float, rng: random.Random) -> Painter:
    return _pages(size, seconds, 7, 0.5, lambda: textwrap.fill(" ".join(rng.sample(SENTENCES, 3)), 42))


def _subtitles(size: Size, seconds: float, rng: random.Random) -> Painter:
    return _pages(size, seconds, 3, 0.88, lambda: rng.choice(SENTENCES))
