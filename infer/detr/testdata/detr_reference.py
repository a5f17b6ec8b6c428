"""Write predictions.json, the values that the Go tests expect, beside this script.

Needs torch, timm and transformers.
"""

import json
from pathlib import Path

import torch
from transformers import DetrForObjectDetection

MODEL = "facebook/detr-resnet-50"
REVISION = "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b"
MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
PERSON = 1


def predict(model: DetrForObjectDetection, width: int, height: int) -> dict[str, object]:
    """Each query's box and the log of its score for a person, in the picture of testclip.Pattern."""
    y, x, c = torch.meshgrid(torch.arange(height), torch.arange(width), torch.arange(3), indexing="ij")
    rgb = ((x * (c + 1) + 2 * y) // 3 + x * y // 97 + 60 * (x // 40 % 2) * (y // 56 % 2)) % 256
    pixels = (rgb / 255 - torch.tensor(MEAN)) / torch.tensor(DEVIATION)
    with torch.no_grad():
        out = model(pixel_values=pixels.permute(2, 0, 1)[None])
    centre, size = out.pred_boxes[0].split(2, dim=1)
    rows = torch.cat([centre - size / 2, centre + size / 2, out.logits[0].log_softmax(1)[:, PERSON, None]], dim=1)
    return {"width": width, "height": height, "queries": [[round(v, 4) for v in row] for row in rows.tolist()]}


def main() -> None:
    model = DetrForObjectDetection.from_pretrained(MODEL, revision=REVISION, dtype=torch.float32)
    cases = [predict(model, 256, 192), predict(model, 203, 131)]
    Path(__file__).with_name("predictions.json").write_text(json.dumps(cases, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
