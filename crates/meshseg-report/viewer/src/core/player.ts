// Chooses the frame to show: by subject, by clip, with a slider, or by playing.

import { button, icon, menu } from "./controls";
import type { Frame } from "./data";
import { html, present } from "./dom";
import { shortPaths } from "./format";
import { isFilm } from "./framing";

export interface Clip {
  name: string | null;
  frames: number[];
  times: number[] | null;
  /** How many frames of the animation each one lies after the first. */
  steps: number[];
}

/** What the input calls things. */
export interface Names {
  subjects: string[];
  frames: string[];
  /** What `--frames` and `--reference-frame` call each frame; null if it was put in front. */
  numbers: (number | null)[];
  clips: Clip[];
}

interface Listener {
  /** Another run of frames was chosen. One of them is shown next. */
  onRun(frames: Frame[]): void;
  onFrame(frame: Frame): void;
}

const FILM_SECONDS = 1 / 24;
const POSE_SECONDS = 0.7;

export class Player {
  private readonly play = button("Play", icon("play"), () =>
    this.setPlaying(this.timer === undefined),
  );
  private readonly slider = html("input", { type: "range", min: 0, "aria-label": "Frame" });
  private readonly caption = html("div", { class: "caption" });
  private readonly clipMenu = html("span", { class: "slot" });
  private readonly times = new Map<number, number>();
  private readonly steps = new Map<number, number>();
  private run: Frame[] = [];
  private film = false;
  private timer: number | undefined;
  readonly element: HTMLElement;

  constructor(
    private readonly frames: Frame[],
    private readonly names: Names,
    private readonly listener: Listener,
  ) {
    for (const clip of names.clips) {
      if (clip.times) clip.times.forEach((time, key) => this.times.set(clip.frames[key], time));
      else clip.steps.forEach((step, key) => this.steps.set(clip.frames[key], step));
    }
    const subjects = [...new Set(frames.map((frame) => frame.subject))];
    const subjectNames = shortPaths(subjects.map((subject) => names.subjects[subject]));
    const subjectMenu = menu("Subject", subjectNames, (index) =>
      this.chooseSubject(subjects[index]),
    );
    this.slider.addEventListener("input", () => {
      this.setPlaying(false);
      this.show(this.slider.valueAsNumber);
    });
    this.play.classList.add("primary");
    this.element = html(
      "div",
      { class: "player" },
      this.play,
      this.slider,
      this.caption,
      subjectMenu,
      this.clipMenu,
    );
  }

  start(): void {
    this.chooseSubject(this.frames[0].subject);
  }

  /** Stops at the subject's frame nearest to this number, leaving a clip that does not have it. */
  goTo(number: number): void {
    const { subject } = this.run[0];
    const off = (frame: Frame): number => Math.abs(frame.number - number);
    const nearest = this.frames
      .filter((frame) => frame.subject === subject)
      .reduce((a, b) => (off(b) < off(a) ? b : a));
    this.setPlaying(false);
    if (!this.run.includes(nearest)) this.chooseSubject(subject);
    this.show(this.run.indexOf(nearest));
  }

  private chooseSubject(subject: number): void {
    const all = this.frames.filter((frame) => frame.subject === subject);
    const clips = this.names.clips.flatMap(({ name, frames: numbers }) => {
      const members = new Set(numbers);
      const frames = all.filter((frame) => members.has(frame.number));
      return name !== null && frames.length > 0 ? [{ name, frames }] : [];
    });
    const runs = [{ name: "All frames", frames: all }, ...clips];
    const names = runs.map((run) => run.name);
    this.clipMenu.replaceChildren(
      ...present([menu("Clip", names, (index) => this.chooseRun(runs[index].frames))]),
    );
    this.chooseRun(all);
  }

  private chooseRun(run: Frame[]): void {
    this.run = run;
    this.film = isFilm(run);
    this.slider.max = String(run.length - 1);
    this.listener.onRun(run);
    this.show(
      Math.max(
        run.findIndex((frame) => frame.isReference),
        0,
      ),
    );
  }

  private show(place: number): void {
    const frame = this.run[place];
    const name = this.names.frames[frame.number];
    const number = this.names.numbers[frame.number];
    const title = number === null ? "Pose" : `Frame ${number}`;
    this.slider.valueAsNumber = place;
    this.slider.setAttribute("aria-valuetext", name);
    this.caption.title = name;
    this.caption.replaceChildren(
      html("b", {}, frame.isReference ? "Reference" : title),
      html("span", {}, name),
    );
    this.listener.onFrame(frame);
  }

  /** How long a frame stays. Thinned films keep their speed. */
  private seconds(place: number): number {
    const [from, to] = [this.run[place].number, this.run.at(place + 1)?.number ?? -1];
    const gap = (this.times.get(to) ?? NaN) - (this.times.get(from) ?? NaN);
    if (gap > 0) return gap;
    const steps = (this.steps.get(to) ?? NaN) - (this.steps.get(from) ?? NaN);
    return this.film || this.times.has(from)
      ? FILM_SECONDS * (steps > 0 ? steps : 1)
      : POSE_SECONDS;
  }

  private setPlaying(playing: boolean): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.play.title = this.play.ariaLabel = playing ? "Pause" : "Play";
    this.play.replaceChildren(icon(playing ? "pause" : "play"));
    if (playing) this.advance();
  }

  private advance(): void {
    const place = (this.slider.valueAsNumber + 1) % this.run.length;
    this.timer = window.setTimeout(() => this.advance(), 1000 * this.seconds(place));
    this.show(place);
  }
}
