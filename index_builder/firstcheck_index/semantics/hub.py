"""Getting an encoder from a folder, from this machine's cache, or from Hugging Face."""

from collections.abc import Callable
from pathlib import Path

from firstcheck_index.errors import BadInput, Unavailable
from firstcheck_index.semantics.encoder import Encoder

MAX_BYTES = 600 << 20
_MODELS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"
_PATIENCE_SECONDS = 3


def fetch_encoder(name: str) -> Encoder:
    """The encoder in a folder, or with a name. `Unavailable` says that the hub is out of reach."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        paths = [folder / file for file in _files(name, lambda file: (folder / file).is_file())]
        name = folder.resolve().name  # Callers see the name.
    else:
        paths = _downloaded(name)
    if paths[0].stat().st_size > MAX_BYTES:
        raise BadInput(f"the encoder {name} is over the limit of {MAX_BYTES >> 20} MiB")
    encoder = Encoder.of(name, *(path.read_bytes() for path in paths))
    try:
        encoder.encode(["A test"])
    except Exception as error:
        cause = str(error).partition("\n")[0][:200]
        raise BadInput(f"{name} does not work as a sentence encoder: {cause}") from None
    return encoder


def _files(name: str, has: Callable[[str], object]) -> tuple[str, str]:
    model = next(filter(has, _MODELS), None)
    if not model or not has(_TOKENIZER):
        raise BadInput(f"the encoder {name} needs {_TOKENIZER}, and one of {', '.join(_MODELS)}")
    return model, _TOKENIZER


def _downloaded(name: str) -> list[Path]:
    import huggingface_hub as hub
    from huggingface_hub.errors import HFValidationError, RepositoryNotFoundError

    try:
        found = {file: hub.try_to_load_from_cache(name, file) for file in (*_MODELS, _TOKENIZER)}
        cached = {file: Path(path) for file, path in found.items() if isinstance(path, str)}
        if len(cached) > 1 and _TOKENIZER in cached:
            return [cached[file] for file in _files(name, cached.get)]
        # A download keeps trying for minutes, so one quick question comes first.
        listed = hub.model_info(name, timeout=_PATIENCE_SECONDS).siblings or ()
        files = _files(name, {file.rfilename for file in listed}.__contains__)
        return [Path(hub.hf_hub_download(name, file)) for file in files]
    except HFValidationError, RepositoryNotFoundError:
        raise BadInput(f"the encoder {name[:80]!r} is no folder or Hugging Face model") from None
    except BadInput:
        raise
    except Exception as error:
        raise Unavailable(f"cannot get {name} from Hugging Face ({type(error).__name__})") from None
