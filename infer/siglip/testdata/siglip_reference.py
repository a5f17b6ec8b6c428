"""Write reference.json, the values that the Go tests expect, beside this script.

Needs torch, sentencepiece, protobuf and transformers.
"""

import json
from pathlib import Path

import torch
from transformers import SiglipModel, SiglipTokenizer

MODEL = "google/siglip-base-patch16-224"
REVISION = "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed"
SIDE, CONTEXT = 224, 64

PHRASES = ["a person lying on the floor", "An empty room.", "a colourful abstract pattern", "a person in a red jacket"]

TEXTS = [
    *PHRASES,
    "",
    " \t two  spaces\r\n",
    "it's a high-five?! a_b #1 $5 <b>",
    "caf\u00e9 cafe\u0301 \u00c5ngstr\u00f6m \ufb01re \uff21\uff22",
    "2027 3.14 4x4 \u00bd",
    "человек падает",
    "人が倒れる dancing 💃🏽 now",
    "aaaaaaaaa hahahahaha antidisestablishmentarianism",
    *("go " * n for n in (62, 63, 64)),
]


def main() -> None:
    tokenizer = SiglipTokenizer.from_pretrained(MODEL, revision=REVISION)
    ids = tokenizer(TEXTS, padding="max_length", truncation=True, max_length=CONTEXT, return_tensors="pt").input_ids

    # The picture of testclip.Pattern.
    y, x, c = torch.meshgrid(torch.arange(SIDE), torch.arange(SIDE), torch.arange(3), indexing="ij")
    rgb = ((x * (c + 1) + 2 * y) // 3 + x * y // 97 + 60 * (x // 40 % 2) * (y // 56 % 2)) % 256
    model = SiglipModel.from_pretrained(MODEL, revision=REVISION, dtype=torch.float32)
    with torch.no_grad():
        out = model(input_ids=ids[: len(PHRASES)], pixel_values=(rgb / 127.5 - 1).permute(2, 0, 1)[None])

    reference = {
        "tokens": [{"text": text, "ids": row} for text, row in zip(TEXTS, ids.tolist(), strict=True)],
        "phrases": PHRASES,
        "logits": [round(v, 4) for v in out.logits_per_image[0].tolist()],
        "picture": [round(v, 5) for v in out.image_embeds[0].tolist()],
    }
    Path(__file__).with_name("reference.json").write_text(json.dumps(reference, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
