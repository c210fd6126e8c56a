"""GPT-2 and ResNet in NumPy and 64 bits, as the judges of examples/models.

    reference.py tiny|published FOLDER

Fills FOLDER/gpt2 and FOLDER/resnet with a model each, seeded or from the hub, and with
`expected.safetensors`: some inputs, and the results that belong to them.
"""

import json
import shutil
import sys
from pathlib import Path

import ml_dtypes
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from safetensors.numpy import load_file, save_file

Weights = dict[str, np.ndarray]

PUBLISHED = {"gpt2": "distilbert/distilgpt2", "resnet": "timm/resnet18.a1_in1k"}
# "The capital of France is", for GPT-2's tokenizer.
PROMPT = [464, 3139, 286, 4881, 318]
STEPS = 20


def gpt2(w: Weights, heads: int, layers: int, tokens: list[int]) -> np.ndarray:
    """The logits after the last token, from the whole text and with no cache."""

    def norm(x: np.ndarray, name: str) -> np.ndarray:
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)
        return x * w[f"{name}.weight"] + w[f"{name}.bias"]

    def linear(x: np.ndarray, name: str) -> np.ndarray:
        return x @ w[f"{name}.weight"] + w[f"{name}.bias"]

    n = len(tokens)
    x = w["wte.weight"][tokens] + w["wpe.weight"][:n]
    for h in (f"h.{layer}" for layer in range(layers)):
        qkv = linear(norm(x, f"{h}.ln_1"), f"{h}.attn.c_attn")
        q, k, v = qkv.reshape(n, 3, heads, -1).transpose(1, 2, 0, 3)
        scores = np.where(np.tri(n, dtype=bool), q @ k.mT / np.sqrt(q.shape[-1]), -np.inf)
        powers = np.exp(scores - scores.max(-1, keepdims=True))
        mixed = powers / powers.sum(-1, keepdims=True) @ v
        x = x + linear(mixed.transpose(1, 0, 2).reshape(n, -1), f"{h}.attn.c_proj")
        y = linear(norm(x, f"{h}.ln_2"), f"{h}.mlp.c_fc")
        y = 0.5 * y * (1 + np.tanh(np.sqrt(2 / np.pi) * (y + 0.044715 * y**3)))
        x = x + linear(y, f"{h}.mlp.c_proj")
    return w["wte.weight"] @ norm(x[-1], "ln_f")


def resnet(w: Weights, images: np.ndarray) -> np.ndarray:
    def windows(x: np.ndarray, side: int, stride: int, fill: float = 0) -> np.ndarray:
        padded = np.pad(x, [(0, 0)] * 2 + [(side // 2,) * 2] * 2, constant_values=fill)
        return sliding_window_view(padded, (side, side), (2, 3))[:, :, ::stride, ::stride]

    def layer(x: np.ndarray, conv: str, norm: str, stride: int = 1) -> np.ndarray:
        taps = w[f"{conv}.weight"]
        y = np.tensordot(windows(x, taps.shape[3], stride), taps, ([1, 4, 5], [1, 2, 3]))
        y = (y - w[f"{norm}.running_mean"]) / np.sqrt(w[f"{norm}.running_var"] + 1e-5)
        return np.moveaxis(y * w[f"{norm}.weight"] + w[f"{norm}.bias"], 3, 1)

    x = windows(layer(images, "conv1", "bn1", 2).clip(0), 3, 2, -np.inf).max((4, 5))
    for block in (f"layer{stage}.{n}" for stage in range(1, 5) for n in range(2)):
        halves = f"{block}.downsample.0.weight" in w
        y = layer(x, f"{block}.conv1", f"{block}.bn1", 1 + halves).clip(0)
        if halves:
            x = layer(x, f"{block}.downsample.0", f"{block}.downsample.1", 2)
        x = (x + layer(y, f"{block}.conv2", f"{block}.bn2")).clip(0)
    return x.mean((2, 3)) @ w["fc.weight"].T + w["fc.bias"]


def tiny_gpt2(rng: np.random.Generator) -> tuple[Weights, dict[str, float]]:
    """The weights are bfloat16, as many published ones are."""
    width, layers = 64, 2
    shapes = {"wte": (5000, width), "wpe": (32, width), "ln_f": (width,)}
    for h in (f"h.{layer}" for layer in range(layers)):
        shapes |= {f"{h}.ln_1": (width,), f"{h}.ln_2": (width,)}
        shapes |= {f"{h}.attn.c_attn": (width, 3 * width), f"{h}.attn.c_proj": (width, width)}
        shapes |= {f"{h}.mlp.c_fc": (width, 4 * width), f"{h}.mlp.c_proj": (4 * width, width)}
    w = {
        f"{name}.weight": rng.normal(len(shape) == 1, 0.2, shape) for name, shape in shapes.items()
    }
    w |= {f"{name}.bias": rng.normal(0, 0.1, shapes[name][-1]) for name in list(shapes)[2:]}
    config = {"n_head": 4, "n_layer": layers, "layer_norm_epsilon": 1e-5}
    return {f"transformer.{name}": x.astype(ml_dtypes.bfloat16) for name, x in w.items()}, config


def tiny_resnet(rng: np.random.Generator) -> tuple[Weights, dict[str, float]]:
    w = {"fc.weight": rng.normal(0, 0.3, (10, 16)), "fc.bias": rng.normal(0, 0.1, 10)}

    def layer(conv: str, norm: str, channels: int, results: int, side: int) -> None:
        w[f"{conv}.weight"] = rng.normal(0, channels**-0.5 / side, (results, channels, side, side))
        w.update(
            {f"{norm}.{name}": rng.uniform(0.5, 1.5, results) for name in ["weight", "running_var"]}
        )
        w.update(
            {f"{norm}.{name}": rng.normal(0, 0.1, results) for name in ["bias", "running_mean"]}
        )

    layer("conv1", "bn1", 3, channels := 4, 7)
    for stage, n in np.ndindex(4, 2):
        block, results = f"layer{stage + 1}.{n}", 4 * (stage + 1)
        layer(f"{block}.conv1", f"{block}.bn1", channels, results, 3)
        layer(f"{block}.conv2", f"{block}.bn2", results, results, 3)
        if channels != results:
            layer(f"{block}.downsample.0", f"{block}.downsample.1", channels, results, 1)
        channels = results
    return {name: x.astype(np.float32) for name, x in w.items()}, {}


def expected(model: str, folder: Path, side: int) -> Weights:
    stored = load_file(folder / "model.safetensors")
    w = {name.removeprefix("transformer."): x.astype(np.float64) for name, x in stored.items()}
    if model == "resnet":
        images = np.random.default_rng(1).normal(size=(1, 3, side, side)).astype(np.float32)
        return {"images": images, "logits": resnet(w, images)}
    config, tokens, logits = json.loads((folder / "config.json").read_text()), list(PROMPT), []
    for _ in range(STEPS):
        logits.append(gpt2(w, config["n_head"], config["n_layer"], tokens))
        tokens.append(int(logits[-1].argmax()))
    return {"tokens": np.array(tokens, np.int32), "logits": np.array(logits)}


def main(source: str, root: str) -> None:
    for model, tiny in [("gpt2", tiny_gpt2), ("resnet", tiny_resnet)]:
        folder = Path(root, model)
        folder.mkdir(parents=True, exist_ok=True)
        if source == "tiny":
            weights, config = tiny(np.random.default_rng(0))
            save_file(weights, folder / "model.safetensors")
            (folder / "config.json").write_text(json.dumps(config))
        else:
            from huggingface_hub import hf_hub_download

            for name in ["model.safetensors", "config.json"]:
                shutil.copyfile(hf_hub_download(PUBLISHED[model], name), folder / name)
        side = 64 if source == "tiny" else 224
        save_file(expected(model, folder, side), folder / "expected.safetensors")


if __name__ == "__main__":
    main(*sys.argv[1:])
