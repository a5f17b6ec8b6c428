"""The fastest alternative to Tubelet: FFmpeg and OpenVINO int8 on the same weights.

    peer.py export DIR                  quantise the video tower, and a one-frame encoder
    peer.py clip DIR                    milliseconds for one 8-frame clip, on all cores
    peer.py frames DIR                  milliseconds a second of video, if each frame were encoded once
    peer.py cameras DIR SECONDS URL...  "held" if every camera gets two decisions a second

The peer is spared the scoring of labels. Calibration is on noise, which times the same as real data.
"""

import os
import statistics
import subprocess
import sys
import threading
import time
from collections import deque
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

os.environ["CI"] = "true"  # OpenVINO then sends no telemetry

import openvino as ov

SIDE, FRAMES = 224, 8


def export(folder: Path) -> None:
    import nncf
    import torch
    from transformers import XCLIPModel

    class VideoTower(torch.nn.Module):
        def __init__(self, whole_clip: bool) -> None:
            super().__init__()
            self.xclip = XCLIPModel.from_pretrained("microsoft/xclip-base-patch32")
            self.whole_clip = whole_clip
            for layer in self.xclip.vision_model.encoder.layers:
                layer.num_frames = FRAMES if whole_clip else 1

        def forward(self, pixels: torch.Tensor) -> torch.Tensor:
            encoded = self.xclip.vision_model(pixels, return_dict=True).pooler_output
            vectors: torch.Tensor = self.xclip.visual_projection(encoded)
            if self.whole_clip:
                vectors = self.xclip.mit(vectors.unsqueeze(0), return_dict=True).pooler_output
            return vectors

    for name, whole_clip in (("frames", False), ("clip", True)):
        onnx = folder / f"{name}.onnx"
        torch.onnx.export(VideoTower(whole_clip).eval(), (torch.from_numpy(noise()),), onnx, dynamo=False)
        samples = nncf.Dataset([noise(), noise()])
        graph = nncf.quantize(ov.convert_model(onnx), samples, subset_size=2, model_type=nncf.ModelType.TRANSFORMER)
        ov.save_model(graph, folder / f"{name}.xml")
        onnx.unlink()


def noise() -> NDArray[np.float32]:
    return np.random.default_rng().standard_normal((FRAMES, 3, SIDE, SIDE), dtype=np.float32)


def median_ms(model: Path) -> float:
    request = ov.Core().compile_model(model, "CPU", {"PERFORMANCE_HINT": "LATENCY"}).create_infer_request()
    pixels, times = noise(), []
    for _ in range(18):
        start = time.perf_counter()
        request.infer([pixels], share_inputs=True)
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times[3:])


def holds(model: Path, seconds: float, urls: list[str]) -> bool:
    """Each core runs clips of its own, which is OpenVINO's best for throughput, unless there are fewer cameras."""
    graph = ov.Core().read_model(model)
    steps = ov.preprocess.PrePostProcessor(graph)
    steps.input().tensor().set_element_type(ov.Type.u8).set_layout(ov.Layout("NHWC"))
    steps.input().model().set_layout(ov.Layout("NCHW"))
    steps.input().preprocess().convert_element_type(ov.Type.f32).mean([124.0, 116.0, 104.0]).scale([58.0, 57.0, 57.0])
    cores = len(os.sched_getaffinity(0))
    streams = {"PERFORMANCE_HINT": "THROUGHPUT", "NUM_STREAMS": str(cores)} if len(urls) >= cores else {}
    compiled = ov.Core().compile_model(steps.build(), "CPU", streams)
    decisions: list[list[float]] = [[] for _ in urls]

    def watch(decoder: subprocess.Popen[bytes], times: list[float]) -> None:
        assert decoder.stdout
        request, size = compiled.create_infer_request(), 2 * SIDE * SIDE * 3
        pairs: deque[bytes] = deque(maxlen=FRAMES // 2)
        while len(pair := decoder.stdout.read(size)) == size:
            pairs.append(pair)
            if len(pairs) == pairs.maxlen:
                request.infer([np.frombuffer(b"".join(pairs), np.uint8).reshape(FRAMES, SIDE, SIDE, 3)])
                times.append(time.monotonic())

    before = "ffmpeg -v error -nostdin -threads 1 -probesize 32 -analyzeduration 0 -rtsp_transport tcp -i"
    after = f"-vf fps=4,scale=-2:{SIDE}:flags=bilinear,crop={SIDE}:{SIDE} -threads 1 -pix_fmt rgb24 -f rawvideo -"
    decoders = [subprocess.Popen([*before.split(), url, *after.split()], stdout=subprocess.PIPE) for url in urls]
    threads = [threading.Thread(target=watch, args=pair) for pair in zip(decoders, decisions, strict=True)]
    for thread in threads:
        thread.start()
    time.sleep(8 + seconds)
    end = time.monotonic()
    for decoder, thread in zip(decoders, threads, strict=True):
        decoder.kill()
        decoder.wait()
        thread.join()
    return all(sum(end - seconds < t <= end for t in times) >= 2 * seconds - 2 for times in decisions)


def main(verb: str, folder: str, *rest: str) -> None:
    if verb == "export":
        export(Path(folder))
    elif verb == "clip":
        print(median_ms(Path(folder, "clip.xml")))
    elif verb == "frames":
        print(median_ms(Path(folder, "frames.xml")) * 4 / FRAMES)
    else:
        print("held" if holds(Path(folder, "clip.xml"), float(rest[0]), list(rest[1:])) else "not held")


if __name__ == "__main__":
    main(*sys.argv[1:])
