// Chooses the frame to show: by subject, by clip, with a slider, or by playing.

import { button, icon, menu, slider } from "./controls";
import type { Frame } from "./data";
import { html, present } from "./dom";
import { elided, shortNames, shortPaths } from "./names";
import { type Clip, type Key, Timeline, keysOf } from "./timeline";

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

export class Player {
  private readonly play = button("Play", icon("play"), () =>
    this.setPlaying(this.request === undefined),
  );
  private readonly slider = slider("Frame", (place) => {
    this.setPlaying(false);
    this.show(place);
  });
  private readonly caption = html("div", { class: "caption" });
  private readonly clipMenu = html("span", { class: "slot" });
  private readonly keys: Map<number, Key>;
  /** What the caption calls each frame of the subject, by `Frame.number`. */
  private labels = new Map<number, string>();
  private run: Frame[] = [];
  /** For the next step of playing, if it plays. */
  private request: number | undefined;
  readonly element: HTMLElement;

  constructor(
    private readonly frames: Frame[],
    private readonly names: Names,
    private readonly listener: Listener,
  ) {
    this.keys = keysOf(names.clips);
    const subjects = [...new Set(frames.map((frame) => frame.subject))];
    const subjectNames = shortPaths(subjects.map((subject) => names.subjects[subject]));
    const subjectMenu = menu("Subject", subjectNames, (index) =>
      this.chooseSubject(subjects[index]),
    );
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
    const labels = shortNames(all.map((frame) => this.names.frames[frame.number]));
    this.labels = new Map(all.map((frame, place) => [frame.number, labels[place]]));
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
    this.slider.max = String(run.length - 1);
    this.listener.onRun(run);
    this.show(
      Math.max(
        run.findIndex((frame) => frame.isReference),
        0,
      ),
    );
    if (this.request !== undefined) this.setPlaying(true);
  }

  private show(place: number): void {
    const frame = this.run[place];
    const name = this.names.frames[frame.number];
    const number = this.names.numbers[frame.number];
    const title = number === null ? "Pose" : `Frame ${number}`;
    const heading = frame.isReference ? "Reference" : title;
    const clip = this.keys.get(frame.number)?.clip.name;
    this.slider.valueAsNumber = place;
    this.slider.setAttribute("aria-valuetext", present([heading, clip, name]).join(", "));
    this.caption.replaceChildren(
      html("div", {}, html("b", {}, heading), clip && elided(clip)),
      Object.assign(elided(this.labels.get(frame.number) ?? name), { title: name }),
    );
    this.listener.onFrame(frame);
  }

  private setPlaying(playing: boolean): void {
    if (this.request !== undefined) cancelAnimationFrame(this.request);
    this.request = undefined;
    this.play.title = this.play.ariaLabel = playing ? "Pause" : "Play";
    this.play.replaceChildren(icon(playing ? "pause" : "play"));
    if (playing) this.playFrom(this.slider.valueAsNumber + 1);
  }

  /** The clock says which frame is due, so a slow device drops frames and keeps the speed. */
  private playFrom(first: number): void {
    const timeline = new Timeline(this.run, this.keys);
    const began = performance.now();
    const step = (): void => {
      const place = timeline.placeAt(timeline.startOf(first) + (performance.now() - began) / 1000);
      this.request = requestAnimationFrame(step);
      if (place !== this.slider.valueAsNumber) this.show(place);
    };
    step();
  }
}
