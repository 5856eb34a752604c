// When each frame of a run is due.

import type { Frame } from "./data";
import { isFilm } from "./framing";

export interface Clip {
  name: string | null;
  frames: number[];
  times: number[] | null;
  /** How many frames of the animation each one lies after the first. */
  steps: number[];
}

/** A frame's place in its clip. */
export interface Key {
  clip: Clip;
  place: number;
}

const FILM_SECONDS = 1 / 24;
const POSE_SECONDS = 0.7;

/** By `Frame.number`. */
export const keysOf = (clips: Clip[]): Map<number, Key> =>
  new Map(clips.flatMap((clip) => clip.frames.map((frame, place) => [frame, { clip, place }])));

/** How long a frame stays before the next. Thinned films keep their speed. */
function stay(from: Key | undefined, to: Key | undefined, film: boolean): number {
  const gap = (values?: number[] | null): number =>
    values && from && from.clip === to?.clip ? values[to.place] - values[from.place] : 0;
  const { times, steps } = from?.clip ?? {};
  if (times) return gap(times) > 0 ? gap(times) : FILM_SECONDS;
  return film ? FILM_SECONDS * Math.max(gap(steps), 1) : POSE_SECONDS;
}

export class Timeline {
  /** In seconds, for each place in the run and for its end. */
  private readonly starts = [0];

  constructor(run: Frame[], keys: Map<number, Key>) {
    const film = isFilm(run);
    const runKeys = run.map((frame) => keys.get(frame.number));
    runKeys.forEach((key, place) =>
      this.starts.push(this.starts[place] + stay(key, runKeys.at(place + 1), film)),
    );
  }

  startOf(place: number): number {
    return this.starts[place];
  }

  /** The run repeats. */
  placeAt(seconds: number): number {
    const within = seconds % this.starts[this.starts.length - 1];
    return this.starts.findLastIndex((start) => start <= within);
  }
}
