"""Where Whisper's weights are, and how they are fetched. The daemon imports this, so it must not import NumPy.

`python -m sidecar.detect.sound.weights` fetches them, as the image's build does.
"""

import asyncio
import hashlib
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE

from huggingface_hub.constants import HF_HUB_CACHE

from sidecar.runtime.certificates import NoCertificates, tls_context
from sidecar.runtime.errors import Problem

REPOSITORY, REVISION, FILE = "openai/whisper-tiny", "169d4a4341b33bc18d8881c4b69c2e104e1cc0af", "model.safetensors"
# Only the file's header and the encoder's tensors are used, so only they are read and hashed.
HEADER, TENSORS = range(8, 19_112), range(118_228_136, 151_061_672)
SHA256 = "77f812e044700a0ee7d6747735c9d24b79a6290b61c293e0fd172c3f24e464e0"

FOLDER_VARIABLE = "SIDECAR_SCAN__WEIGHTS_DIR"
CONNECT_SECONDS = 5

EFFECT = "Until it is there, nothing is marked that must first be heard for talk, as most credits must."
FIX = (
    f"Put {FILE} from https://huggingface.co/{REPOSITORY} in a folder, and name that folder in scan.weights_dir "
    f"({FOLDER_VARIABLE})."
)


class NoWeights(Problem):
    """The weights are missing or wrong. A scan that needs them waits."""


def use_folder(folder: Path | None) -> None:
    """Names the folder in the environment, which worker processes inherit."""
    if folder:
        os.environ[FOLDER_VARIABLE] = str(folder.absolute())
    else:
        os.environ.pop(FOLDER_VARIABLE, None)


def weights_file() -> Path:
    """In the folder that the settings name, or else in Hugging Face's cache."""
    if folder := os.environ.get(FOLDER_VARIABLE):
        return Path(os.path.expanduser(folder), FILE)  # noqa: PTH111 (Path.expanduser raises for an unknown user)
    return Path(HF_HUB_CACHE, f"models--{REPOSITORY.replace('/', '--')}", "snapshots", REVISION, FILE)


def read_weights(path: Path) -> tuple[bytes, bytes]:
    """The header and the encoder's tensors. Raises `NoWeights`."""
    header, tensors = (b"".join(_blocks(path, part, len(part))) for part in (HEADER, TENSORS))
    _check(path, (header, tensors))
    return header, tensors


def why_missing() -> str:
    """A sentence, or nothing if the weights are there and right. Reads 33 MB, a little at a time."""
    path = weights_file()
    try:
        _check(path, (block for part in (HEADER, TENSORS) for block in _blocks(path, part, 2**18)))
    except NoWeights as error:
        return str(error)
    return ""


async def fetch(on_start: Callable[[], object] = lambda: None) -> str:
    """Fetches the weights unless they are there or a folder is named. Gives why they are still missing, or nothing.

    A child process does it, so that it can be cancelled and the daemon does not keep the hub's client in memory.
    """
    if not (missing := await asyncio.to_thread(why_missing)) or os.environ.get(FOLDER_VARIABLE):
        return missing
    on_start()
    child = await asyncio.create_subprocess_exec(sys.executable, "-P", "-m", __name__, stdout=DEVNULL, stderr=PIPE)
    try:
        _, printed = await child.communicate()
    finally:
        if child.returncode is None:
            child.kill()
            await child.wait()
        await asyncio.to_thread(_remove_partial_files)
    cause = printed.decode(errors="replace").strip().rpartition("\n")[2]
    return f"The speech model could not be fetched from Hugging Face. {cause}".strip() if child.returncode else ""


def _remove_partial_files() -> None:
    """The hub's client never resumes one. Those of a download that a crash ended go after the next one."""
    for path in weights_file().parents[2].glob("blobs/*.incomplete"):
        with suppress(OSError):
            path.unlink()


def _blocks(path: Path, part: range, size: int) -> Iterator[bytes]:
    try:
        with path.open("rb") as file:
            file.seek(part.start)
            for start in part[::size]:
                yield file.read(min(size, part.stop - start))
    except OSError as error:
        raise NoWeights(f"The speech model cannot be read from {path}: {error.strerror}.") from None


def _check(path: Path, blocks: Iterable[bytes]) -> None:
    digest = hashlib.sha256()
    for block in blocks:
        digest.update(block)
    if digest.hexdigest() != SHA256:
        raise NoWeights(f"{path} is damaged, or is not the speech model {REPOSITORY}.")


def _download() -> str:
    """Gives the cause of a failure, or nothing."""
    from huggingface_hub import get_hf_file_metadata, get_session, hf_hub_download, hf_hub_url

    for name in {"NO_PROXY", "no_proxy"} & os.environ.keys():
        # The hub's client cannot parse a range of IPv6 addresses, and no range can match the hub's name.
        os.environ[name] = ",".join(entry for entry in os.environ[name].split(",") if "/" not in entry)
    try:
        tls_context(checked=True)
        get_session()
    except NoCertificates as error:
        return str(error)
    except Exception:  # its message may hold a proxy's password
        return "ALL_PROXY, HTTPS_PROXY, HTTP_PROXY or NO_PROXY cannot be used. A proxy must be HTTP, and not SOCKS."
    try:
        # The download alone would retry for half a minute where there is no network.
        get_hf_file_metadata(hf_hub_url(REPOSITORY, FILE, revision=REVISION), token=False, timeout=CONNECT_SECONDS)
        hf_hub_download(REPOSITORY, FILE, revision=REVISION, token=False, force_download=weights_file().exists())
    except Exception as error:
        if isinstance(error, OSError) and error.strerror:
            return f"It cannot be saved in {HF_HUB_CACHE}: {error.strerror}."
        return f"The request failed with {type(error).__name__}."  # its message may hold a proxy's password
    return why_missing()


if __name__ == "__main__":
    sys.exit((why_missing() and _download()) or 0)
