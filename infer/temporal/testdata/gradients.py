"""Writes gradients.json: each network's loss and gradients in PyTorch, on made-up values.

Needs torch. usage: python gradients.py
"""

import json
import math
import zlib
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

CLIPS, FRAMES, COLUMNS, CLASSES, WIDTH = 3, 8, 32, 3, 64


def noise(name: str, *shape: int) -> Tensor:
    """The same as noise in temporal_test.go."""
    salt = zlib.crc32(name.encode()) % 10007
    values = [((i + salt) ** 2 * 2654435761 % 2**32 >> 16) / 65536 - 0.5 for i in range(math.prod(shape))]
    return torch.tensor(values, dtype=torch.float64).reshape(shape)


def gelu(x: Tensor) -> Tensor:
    return x * torch.sigmoid(1.702 * x)


def attend(q: Tensor, k: Tensor, v: Tensor, heads: int) -> Tensor:
    q, k, v = (t.unflatten(-1, (heads, -1)).transpose(-2, -3) for t in (q, k, v))
    return functional.scaled_dot_product_attention(q, k, v).transpose(-2, -3).flatten(-2)


class Net:
    def __init__(self) -> None:
        self.parameters: dict[str, Tensor] = {}

    def get(self, name: str, rows: int, cols: int) -> Tensor:
        self.parameters[name] = (noise(name, rows, cols) * 4 / math.sqrt(cols)).requires_grad_()
        return self.parameters[name]

    def linear(self, name: str, x: Tensor, out: int = WIDTH) -> Tensor:
        return functional.linear(x, self.get(f"{name}.weight", out, x.shape[-1]), self.get(f"{name}.bias", 1, out)[0])

    def head(self, x: Tensor, name: str = "head") -> Tensor:
        return self.linear(name, x, 32)[..., :CLASSES]

    def norm(self, name: str, x: Tensor) -> Tensor:
        gain, bias = self.get(f"{name}.weight", 1, WIDTH)[0], self.get(f"{name}.bias", 1, WIDTH)[0]
        return functional.layer_norm(x, (WIDTH,), gain, bias)

    def project(self, name: str, x: Tensor) -> list[Tensor]:
        return list(self.linear(f"{name}.qkv", self.norm(f"{name}.norm", x), 3 * WIDTH).chunk(3, -1))

    def attention(self, name: str, x: Tensor) -> Tensor:
        q, k, v = self.project(name, x)
        return x + self.linear(f"{name}.out", attend(q, k, v, 2))

    def mlp(self, name: str, x: Tensor) -> Tensor:
        return x + self.linear(f"{name}.down", gelu(self.linear(f"{name}.up", self.norm(f"{name}.mlp", x), 2 * WIDTH)))

    def block(self, name: str, x: Tensor) -> Tensor:
        return self.mlp(name, self.attention(name, x))

    def conv(self, name: str, x: Tensor, stride: tuple[int, int, int]) -> Tensor:
        weight = self.get(f"{name}.weight", WIDTH, 27 * x.shape[1]).reshape(WIDTH, 3, 3, 3, -1).permute(0, 4, 1, 2, 3)
        return functional.conv3d(x, weight, self.get(f"{name}.bias", 1, WIDTH)[0], stride, 1)


def part(index: int, rows: int, cols: int = COLUMNS) -> Tensor:
    return noise(f"input{index}", CLIPS, rows, cols)


def regression(n: Net) -> Tensor:
    return torch.stack([n.head(part(i, 1), f"part{i}") for i in range(4)]).sum(0)


def late_fusion(n: Net) -> Tensor:
    return n.head(gelu(n.linear("frame.1", gelu(n.linear("frame.0", part(0, FRAMES)))).mean(1)))


def conv3d(n: Net) -> Tensor:
    cells = n.linear("cell", part(1, FRAMES * 16), 32).reshape(CLIPS, FRAMES, 4, 4, 32)
    x = (cells + n.linear("frame", part(0, FRAMES), 32)[:, :, None, None]).permute(0, 4, 1, 2, 3)
    x = n.conv("conv.1", gelu(n.conv("conv.0", x, (2, 1, 1))), (2, 2, 2))
    return n.head(gelu(n.norm("norm", x.mean((2, 3, 4)))))


def two_stream(n: Net) -> Tensor:
    return regression(n) + sum(n.head(part(i, 1, cols), f"part{i}") for i, cols in [(4, COLUMNS), (5, 2080), (6, 2080)])


def tubelets(form: Callable[[Net, Tensor], Tensor]) -> Callable[[Net], Tensor]:
    """A form takes tokens by clip, time and place."""

    def forward(n: Net) -> Tensor:
        frames = n.linear("frame", part(0, FRAMES).reshape(CLIPS, 4, 1, -1))
        cells = n.linear("cell", part(1, FRAMES * 16).reshape(CLIPS, 4, 2, 16, -1).transpose(2, 3).flatten(-2))
        x = torch.cat([frames, cells], 2) + n.get("positions", 4 * 17, WIDTH).reshape(4, 17, WIDTH)
        return n.head(n.norm("norm", form(n, x).reshape(CLIPS, -1, WIDTH).mean(1)))

    return forward


def dot_product(n: Net, x: Tensor) -> Tensor:
    q, k, v = n.project("block", x)
    spatial = attend(q[..., :32], k[..., :32], v[..., :32], 1)
    q, k, v = (t[..., 32:].transpose(1, 2) for t in (q, k, v))
    return n.mlp("block", x + n.linear("block.out", torch.cat([spatial, attend(q, k, v, 1).transpose(1, 2)], -1)))


# Each architecture's network, and the smoothing of its labels.
NETWORKS: dict[str, tuple[Callable[[Net], Tensor], float]] = {
    "change": (regression, 0),
    "linear": (regression, 0),
    "single-frame": (lambda n: n.head(part(0, FRAMES), "part0"), 0),
    "late-fusion": (late_fusion, 0.1),
    "conv3d": (conv3d, 0.1),
    "two-stream": (two_stream, 0),
    "joint": (tubelets(lambda n, x: n.block("block", x.flatten(1, 2))), 0.1),
    "factorised-encoder": (tubelets(lambda n, x: n.block("temporal", n.block("spatial", x).mean(2))), 0.1),
    "factorised-self-attention": (
        tubelets(lambda n, x: n.block("temporal", n.attention("spatial", x).transpose(1, 2))),
        0.1,
    ),
    "factorised-dot-product": (tubelets(dot_product), 0.1),
}


def main() -> None:
    results = {}
    for name, (forward, smoothing) in NETWORKS.items():
        net = Net()
        logits = forward(net).reshape(-1, CLASSES)
        labels = torch.arange(CLIPS).repeat_interleave(len(logits) // CLIPS)
        loss = functional.cross_entropy(logits, labels, label_smoothing=smoothing)
        loss.backward()
        gradients = {
            key: [round(p.grad.norm().item(), 7), round((p.grad * noise("probe", *p.shape)).sum().item(), 7)]
            for key, p in net.parameters.items()
        }
        results[name] = {"loss": loss.item(), "gradients": gradients}
    Path(__file__).with_name("gradients.json").write_text(json.dumps(results) + "\n")


if __name__ == "__main__":
    main()
