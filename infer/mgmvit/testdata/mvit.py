"""torchvision's mvit_v2_s on seeded weights. Needs torch and torchvision.

mvit.py            write logits.json, and mvit_v2_s.pkl: all of a .pth file but its weights
mvit.py save FILE  write the whole .pth file
mvit.py time       print the median milliseconds for one clip
"""

import io
import json
import statistics
import sys
import time
import zipfile
import zlib
from pathlib import Path

import numpy as np
import torch
from torchvision.models.video import mvit_v2_s

FRAMES, SIDE = 16, 224


def hashed(name: str, count: int) -> np.ndarray:
    """Numbers from 0 to 1 that follow from a name, as the Go tests make them."""
    x = np.arange(count, dtype=np.uint32) + np.uint32(zlib.crc32(name.encode()))
    for _ in range(2):
        x *= np.uint32(0x9E3779B1)
        x ^= x >> np.uint32(15)
    return (x >> np.uint32(8)).astype(np.float32) / (1 << 24)


def seeded() -> torch.nn.Module:
    """Every tensor is large enough to matter, unlike those of a new model."""
    model = mvit_v2_s().eval()
    for name, tensor in model.state_dict().items():
        spread = 0.4 if tensor.dim() == 1 else 3 / (tensor.numel() / len(tensor)) ** 0.5
        mean = 1 if tensor.dim() == 1 and name.endswith("weight") else 0
        tensor.copy_(torch.from_numpy(mean + spread * (hashed(name, tensor.numel()) - 0.5)).view(tensor.shape))
    return model


def clip() -> torch.Tensor:
    """Noise, over a ramp that moves."""
    i = np.arange(FRAMES * SIDE * SIDE * 3)
    pixels = (128 * hashed("clip", len(i))).astype(int) + (i // 3 % SIDE + i // (3 * SIDE) * 2) % 128
    video = torch.from_numpy(pixels).view(1, FRAMES, SIDE, SIDE, 3).permute(0, 4, 1, 2, 3)
    return ((video / 255 - 0.45) / 0.225).contiguous()


def main(verb: str = "", path: str = "") -> None:
    torch.set_grad_enabled(False)
    model, video, here = seeded(), clip(), Path(__file__).parent
    if verb == "save":
        torch.save(model.state_dict(), path)
    elif verb == "time":
        times = []
        with torch.inference_mode():
            for _ in range(6):
                start = time.perf_counter()
                model(video)
                times.append(time.perf_counter() - start)
        print(round(1000 * statistics.median(times[1:])))
    else:
        saved = io.BytesIO()
        torch.save(model.state_dict(), saved)
        (here / "mvit_v2_s.pkl").write_bytes(zipfile.ZipFile(saved).read("archive/data.pkl"))
        (here / "logits.json").write_text(json.dumps([round(x, 5) for x in model(video)[0].tolist()]) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
