import { readData } from "./core/data";
import { rigPage } from "./rig/page";
import { segmentPage } from "./segment/page";

/** Each kind of page that Rust can ask for. */
const PAGES = { segment: segmentPage, rig: rigPage };

const { kind, scene, details } = readData();
// Each page knows the shape of its own details.
document.body.append(...PAGES[kind as keyof typeof PAGES](scene, details as never));
