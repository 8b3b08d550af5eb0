/** A canvas that is drawn on in CSS pixels, and is sharp on any screen. */
export type Pen = CanvasRenderingContext2D;

export const FONT = "12px system-ui, sans-serif";

export function penOf(canvas: HTMLCanvasElement, settings?: CanvasRenderingContext2DSettings): Pen {
  const pen = canvas.getContext("2d", settings);
  if (!pen) throw new Error("this browser cannot draw on a canvas");
  return pen;
}

/** Sizes and clears the canvas. */
export function startDrawing(canvas: HTMLCanvasElement, width: number, height: number): Pen {
  const [across, down] = [width, height].map((length) => Math.round(length * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down) {
    Object.assign(canvas, { width: across, height: down });
    Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  }
  const pen = penOf(canvas);
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, width, height);
  pen.font = FONT;
  pen.textBaseline = "middle";
  return pen;
}
