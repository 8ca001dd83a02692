"""Reads a JSON object whose lists are too long to hold in memory."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

LARGEST_VALUE = 2_000_000  # characters
NOT_SPACE = re.compile(r"[^ \t\r\n]")


class JsonStream:
    """Its methods raise ValueError for text that is not JSON."""

    def __init__(self, file: TextIO) -> None:
        self._file, self._decoder = file, json.JSONDecoder()
        self._text, self._at, self._lines_passed = "", 0, 0

    def names(self) -> Iterator[str]:
        """Of the one object that the text is. The caller takes each one's `value` or `items` before the next."""
        for _ in self._parts("{", "}"):
            name = self.value()
            self._expect(":")
            yield str(name)
        if self.next_character():
            raise self._error("there is more after its end", self._at)

    def items(self) -> Iterator[Any]:
        return (self.value() for _ in self._parts("[", "]"))

    def value(self) -> Any:
        self.next_character()
        try:
            value, self._at = self._decoder.raw_decode(self._text, self._at)
        except json.JSONDecodeError as error:
            raise self._error(error.msg.removesuffix(" at").lower(), error.pos) from None
        except RecursionError:
            raise self._error("it is nested too deeply", self._at) from None
        return value

    def next_character(self) -> str:
        """Empty at the end. It leaves a whole value's worth of text in hand."""
        while True:
            found = NOT_SPACE.search(self._text, self._at)
            self._at = found.start() if found else len(self._text)
            if len(self._text) - self._at >= LARGEST_VALUE or not (more := self._file.read(LARGEST_VALUE)):
                return found.group() if found else ""
            self._lines_passed += self._text.count("\n", 0, self._at)
            self._text, self._at = self._text[self._at :] + more, 0

    def _parts(self, opening: str, closing: str) -> Iterator[None]:
        self._expect(opening)
        if self.next_character() != closing:
            yield
            while self.next_character() == ",":
                self._at += 1
                yield
        self._expect(closing)

    def _expect(self, character: str) -> None:
        if (found := self.next_character()) != character:
            raise self._error(f"expecting {character!r}" if found else "it ends too soon", self._at)
        self._at += 1

    def _error(self, cause: str, at: int) -> ValueError:
        line = self._lines_passed + self._text.count("\n", 0, at) + 1
        return ValueError(f"{cause} at line {line}")
