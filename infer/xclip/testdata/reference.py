"""Write tokens.json and logits.json, the values that the Go tests expect, beside this script.

Needs torch and transformers 4.57.
"""

import hashlib
import json
from pathlib import Path

import torch
from transformers import CLIPTokenizerFast, XCLIPModel

MODEL = "microsoft/xclip-base-patch32"
REVISION = "a2e27a78a2b5d802e894b8a1ef14f3a8ce490963"
FRAMES, HEIGHT = 8, 224
MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)

LABELS = [
    "juggling",
    "riding a bike",
    "a red ball rolls across the floor",
    "an empty room",
    "playing squash or racquetball",
    "two people carry a long, heavy ladder up the stairs and don't look back",
]

TEXTS = [
    *LABELS,
    "",
    " \t\r\n",
    "Riding A BIKE",
    "caf\u00e9 cr\u00e8me, \u00c5ngstr\u00f6m",
    "cafe\u0301 cre\u0300me, A\u030angstro\u0308m",
    "q\u0323\u0307 x\u0301 \ufb01re \uff21\uff22",
    "\u0130stanbul STRA\u1e9eE \u039f\u0394\u039f\u03a3",
    "dancing 💃🏽 👨\u200d👩\u200d👧 ❤\ufe0f 🇯🇵!!",
    "it's, they're; we've I'M he'll she'd can't 'tis 'sam' ''s it\u2019s",
    "(jumping)... high-five?! a_b #1 &amp; $5 <b>",
    "2027 3.14 4x4 \u00bd \u00b2 \u2167 \u0663\u0664",
    "человек падает",
    "人が倒れる 骑自行车 자전거 \u1112\u1161\u11ab",
    "شخص يسقط אדם נופל",
    "साइकिल चलाना ขี่จักรยาน",
    " a\u00a0b\u2003c\u3000d\u2028e\u0085f\vg\fh\u1680i\u202fj ",
    "a\u200bb\ufeffc\u00add\x00e\x1cf\x7fg\u180eh\ufffd",
    "a <|endoftext|> b <|startoftext|> c</w>",
    "aaaaaaaaa hahahahaha !!!!!!!!!",
    *("go " * n for n in (74, 75, 76)),
    "go " * 74 + "antidisestablishmentarianism",
    "pneumonoultramicroscopic" * 40,
]


def pixel(clip: int, t: int, y: int, x: int, c: int) -> int:
    """Channel c of frame t: a disc and a striped bar that move over a textured gradient."""
    dx, dy = x - (30 + 22 * t), y - (60 + 70 * clip + 5 * t)
    if dx * dx + dy * dy < 900:
        return 240 - 100 * ((c + clip) % 3)
    if 0 <= x - (180 - 17 * t) < 24 and y > 40 + 30 * clip:
        return 20 + 60 * c + 80 * (y // 8 % 2)
    return (x * (c + 1) + y * (3 - c) + 300 * clip) // 6 % 224 + ((x * y + 7 * t) ^ (x + 3 * y)) % 32


def judge(model: XCLIPModel, ids: torch.Tensor, clip: int, width: int) -> dict[str, object]:
    """The logits of one clip, with a checksum by which a test proves that it drew the same pixels."""
    rgb = bytearray(
        pixel(clip, t, y, x, c) for t in range(FRAMES) for y in range(HEIGHT) for x in range(width) for c in range(3)
    )
    video = torch.frombuffer(rgb, dtype=torch.uint8).view(1, FRAMES, HEIGHT, width, 3)
    video = (video / 255 - torch.tensor(MEAN)) / torch.tensor(DEVIATION)
    with torch.no_grad():
        out = model(input_ids=ids, pixel_values=video.permute(0, 1, 4, 2, 3), interpolate_pos_encoding=True)
    return {
        "clip": clip,
        "width": width,
        "height": HEIGHT,
        "sha256": hashlib.sha256(rgb).hexdigest(),
        "logits": [round(logit, 4) for logit in out.logits_per_video[0].tolist()],
    }


def save(name: str, value: object) -> None:
    Path(__file__).with_name(name).write_text(json.dumps(value, separators=(",", ":")) + "\n")


def main() -> None:
    tokenizer = CLIPTokenizerFast.from_pretrained(MODEL, revision=REVISION, split_special_tokens=True)
    tokens = tokenizer(TEXTS, truncation=True, max_length=77).input_ids
    save("tokens.json", [{"text": text, "ids": ids} for text, ids in zip(TEXTS, tokens, strict=True)])

    model = XCLIPModel.from_pretrained(MODEL, revision=REVISION, dtype=torch.float32)
    ids = tokenizer(LABELS, padding=True, return_tensors="pt").input_ids
    exact = [judge(model, ids, clip, width=224) for clip in (0, 1)]

    # A layer that takes each frame for a whole clip lets its message attend only to itself.
    for layer in model.vision_model.encoder.layers:
        layer.num_frames = 1
    streaming = judge(model, ids, clip=2, width=384)
    save("logits.json", {"labels": LABELS, "exact": exact, "streaming": streaming})


if __name__ == "__main__":
    main()
