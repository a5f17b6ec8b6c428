import { api, cameraPath, h, sleep } from "./dom.js";

const [framesASecond, height] = [12, 480];
let stream;

// sendCamera gives this device's camera to one whose source is a browser, for as long as the tab is open.
export async function sendCamera(name) {
  if (!navigator.mediaDevices) throw new Error("A browser gives its camera only to localhost and to https:// pages.");
  if (stream?.active) return;
  const own = (stream = await navigator.mediaDevices.getUserMedia({ video: { height } }).catch((error) => {
    throw new Error(`No camera: ${error.message}. Allow it and try again, or start the demo with a video file.`);
  }));
  const [video, canvas] = [h("video", { srcObject: own, muted: true, playsInline: true }), h("canvas")];
  await video.play();
  while (own.active) {
    const [next, scale] = [sleep(1000 / framesASecond), Math.min(height / video.videoHeight, 1)];
    Object.assign(canvas, { width: scale * video.videoWidth, height: scale * video.videoHeight });
    canvas.getContext("2d").drawImage(video, 0, 0, canvas.width, canvas.height);
    const picture = await new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", 0.8));
    await api("POST", `${cameraPath(name)}/picture`, picture).catch(() => sleep(1000)); // the page says if Tubelet has gone
    await next;
  }
}
