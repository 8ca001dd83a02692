"""RapidOCR's two models, which hatch_build.py puts in our wheel. Its own pipeline would load OpenCV and much else."""

from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

FOLDER = Path(str(distribution("credits-sidecar").locate_file("sidecar_models")))
DETECTOR = "PP-OCRv6_det_small.onnx"
RECOGNISER = "PP-OCRv6_rec_small.onnx"
STRIP_HEIGHT = 48


@cache
def _session(name: str) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()  # Windows builds report through the system's own tracing
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    # Crops come in many sizes, and a pool that has served them all never shrinks.
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False
    options.log_severity_level = 3
    path = FOLDER / name
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])


def _run(name: str, grey: NDArray[np.uint8]) -> NDArray[np.float32]:
    pixels = np.repeat((grey.astype(np.float32) / 127.5 - 1)[None, None], 3, axis=1)
    result: NDArray[np.float32] = _session(name).run(None, {"x": pixels})[0][0]
    return result


def text_map(grey: NDArray[np.uint8]) -> NDArray[np.float32]:
    """For each pixel, how likely it is to lie in the core of a line of text. Sides must be multiples of 32."""
    return np.asarray(_run(DETECTOR, grey)[0])


def read_line(strip: NDArray[np.uint8]) -> tuple[str, float]:
    """The text on a strip `STRIP_HEIGHT` tall, and how sure the model is. It knows Latin, Greek and CJK."""
    scores = _run(RECOGNISER, strip)
    best = scores.argmax(axis=1)
    # Class 0 is "nothing here", and a class repeats for as long as its character lasts.
    steps = np.flatnonzero((best != 0) & (np.diff(best, prepend=0) != 0))
    text = "".join(_alphabet()[best[step] - 1] for step in steps)
    return text.strip(), float(scores[steps, best[steps]].mean()) if len(steps) else 0.0


@cache
def _alphabet() -> list[str]:
    return [*_session(RECOGNISER).get_modelmeta().custom_metadata_map["character"].splitlines(), " "]
