// Reads what src/page.rs writes. Lengths are in diagonals of the subject's reference.

export type Axis = "x" | "y" | "z";

export interface Viewpoint {
  up: Axis;
  azimuth: number;
  elevation: number;
}

interface FrameHeader {
  /** Its place among all frames that were read. The user sees `Names.numbers` instead. */
  number: number;
  subject: number;
  isReference: boolean;
  /** The middle of its box, from that of its reference. */
  centre: [number, number, number];
  step: number;
}

export interface Frame extends FrameHeader {
  /** Its place among the frames on the page. */
  index: number;
  /** From its centre. */
  positions: Float32Array;
}

export interface Scene {
  frames: Frame[];
  triangles: Uint32Array;
  /** Each triangle's part. */
  parts: Uint32Array;
  viewpoint: Viewpoint;
  simplified: boolean;
  /** The counts before any thinning. */
  input: { frames: number; subjects: number; triangles: number };
}

function textOf(id: string): string {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no ${id}`);
  return element.textContent;
}

export function readArray(name: string): ArrayBuffer {
  const text = atob(textOf(`array-${name}`));
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes.buffer;
}

function readFrame(header: FrameHeader, index: number): Frame {
  const steps = new Float32Array(new Int16Array(readArray(`frame-${header.number}`)));
  return { ...header, index, positions: steps.map((count) => count * header.step) };
}

export function readData(): { kind: string; scene: Scene; details: unknown } {
  const { kind, scene, details } = JSON.parse(textOf("data"));
  const arrays = {
    frames: scene.frames.map(readFrame),
    triangles: new Uint32Array(readArray("triangles")),
    parts: new Uint32Array(readArray("parts")),
  };
  return { kind, scene: { ...scene, ...arrays }, details };
}

export function referenceOf(scene: Scene, frame: Frame): Frame {
  return (
    scene.frames.find((other) => other.isReference && other.subject === frame.subject) ?? frame
  );
}
