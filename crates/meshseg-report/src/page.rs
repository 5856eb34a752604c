//! Packs a scene into the viewer. `viewer/src/core/data.ts` reads what this writes.

use std::collections::BTreeSet;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bytemuck::Pod;
use glam::{DVec3, DVec4};
use meshseg_mesh::{Bounds, Subject};
use rayon::prelude::*;
use serde::Serialize;
use serde_json::json;

use crate::Scene;
use crate::thinning::thin;

const VIEWER: &str = include_str!("../viewer/dist/viewer.html");
const DATA_MARK: &str = "<!--data-->";

/// The room for all frames' positions and motions, before base64 adds a third.
const FRAME_BYTES: usize = 6_600_000;

/// `motions` is the number of parts or bones that move in each frame.
fn most_frames(scene: &Scene, motions: usize) -> usize {
    let frame_bytes =
        scene.mesh.vertices.len() * size_of::<[i16; 3]>() + motions * size_of::<[[f32; 4]; 3]>();
    FRAME_BYTES / frame_bytes.max(1)
}

/// A frame on the page. Its positions are 16-bit steps from the middle of its own box, which keeps
/// them precise however far the figure is from the origin.
#[derive(Debug)]
struct PackedFrame {
    number: usize,
    subject: usize,
    centre: DVec3,
    step: f64,
    positions: Vec<[i16; 3]>,
}

impl PackedFrame {
    fn new(scene: &Scene, subject: usize, number: usize) -> Self {
        let points = scene.mesh.points(&scene.poses.frames()[number]);
        let bounds = Bounds::around(points.clone());
        let step = (bounds.max - bounds.min).max_element() / f64::from(u16::MAX - 1);
        let (centre, per_step) = (bounds.centre(), step.recip());
        let round = |steps: f64| (steps + 0.5f64.copysign(steps)) as i16;
        let pack = |point: DVec3| ((point - centre) * per_step).to_array().map(round);
        Self { number, subject, centre, step, positions: points.map(pack).collect() }
    }
}

/// A self-contained web page: a scene's mesh and frames, thinned to a size that opens quickly, and
/// named arrays for one kind of page to show on them.
#[derive(Debug)]
pub struct Page<'a> {
    scene: &'a Scene<'a>,
    frames: Vec<PackedFrame>,
    /// The subjects that there would be without thinning.
    subjects: &'a [Subject],
    /// One HTML element for each array.
    arrays: String,
}

impl<'a> Page<'a> {
    /// Packs the scene, on the current rayon pool.
    pub fn new(scene: &'a Scene<'a>) -> Self {
        let subjects = scene.poses.subjects();
        let shown = thin(subjects, most_frames(scene, scene.labeling.part_count()))
            .into_iter()
            .flat_map(|(subject, frames)| frames.into_iter().map(move |frame| (subject, frame)));
        Self::of_frames(scene, subjects, shown.collect())
    }

    /// Packs one subject alone, leaving room for the motions of so many `bones`. Its frame `kept` is
    /// shown however many others are left out.
    pub fn of_subject(scene: &'a Scene<'a>, subject: usize, kept: usize, bones: usize) -> Self {
        let subjects = &scene.poses.subjects()[subject..=subject];
        let thinned =
            thin(subjects, most_frames(scene, bones)).into_iter().flat_map(|(_, frames)| frames);
        let frames = BTreeSet::from_iter(thinned.chain([kept]));
        Self::of_frames(scene, subjects, frames.into_iter().map(|frame| (subject, frame)).collect())
    }

    fn of_frames(
        scene: &'a Scene<'a>,
        subjects: &'a [Subject],
        shown: Vec<(usize, usize)>,
    ) -> Self {
        let pack = |(subject, frame)| PackedFrame::new(scene, subject, frame);
        let frames = shown.into_par_iter().map(pack).collect();
        Self { scene, frames, subjects, arrays: String::new() }
            .with_array("triangles", &scene.mesh.triangles)
            .with_array("parts", &scene.parts().collect::<Vec<_>>())
    }

    /// Adds a value for each of the input's faces. The viewer gets one for each triangle.
    pub fn with_face_values(self, name: &'static str, value: impl Fn(usize) -> f32) -> Self {
        let faces = self.scene.mesh.faces.iter();
        let values: Vec<f32> = faces.map(|&face| value(face as usize)).collect();
        self.with_array(name, &values)
    }

    /// Adds some values for each of the input's vertices. The viewer gets those of the vertices it draws.
    pub fn with_vertex_values<T: Pod, const N: usize>(
        self,
        name: &'static str,
        value: impl Fn(usize) -> [T; N],
    ) -> Self {
        let vertices = self.scene.mesh.vertices.iter();
        let values: Vec<T> = vertices.flat_map(|&vertex| value(vertex as usize)).collect();
        self.with_array(name, &values)
    }

    /// Adds points of a subject's reference. The viewer gets them in the coordinates of its vertices.
    pub fn with_points(self, name: &'static str, subject: usize, points: &[DVec3]) -> Self {
        let frame = self.scene.poses.subjects()[subject].reference;
        let (origin, unit) = (self.scene.reference_bounds(frame).centre(), self.scene.unit(frame));
        let place = |&point: &DVec3| ((point - origin) / unit).as_vec3().to_array();
        self.with_array(name, &Vec::from_iter(points.iter().map(place)))
    }

    /// Adds the array `motions`. `motion(frame, part)` is the affine map that takes one of `parts`
    /// parts or bones from its subject's reference to that frame, in the input's units.
    pub fn with_motions(
        self,
        parts: usize,
        motion: impl Fn(usize, usize) -> [[f64; 4]; 3],
    ) -> Self {
        let mut rows = Vec::new();
        for frame in &self.frames {
            // The viewer's maps go from the middle of one box to the middle of the other.
            let from = self.scene.reference_bounds(frame.number).centre().extend(1.0);
            let unit = self.scene.unit(frame.number);
            for part in 0..parts {
                for (axis, row) in motion(frame.number, part).into_iter().enumerate() {
                    let shift = (DVec4::from(row).dot(from) - frame.centre[axis]) / unit;
                    rows.push([row[0], row[1], row[2], shift].map(|entry| entry as f32));
                }
            }
        }
        self.with_array("motions", &rows)
    }

    fn with_array<T: Pod>(mut self, name: &str, values: &[T]) -> Self {
        push_array(&mut self.arrays, name, values);
        self
    }

    /// The finished page. `kind` names one of the viewer's pages, in `viewer/src/main.ts`, which is
    /// handed `details` as JSON. Any text in them is safe.
    ///
    /// # Panics
    /// If `details` cannot be written as JSON.
    pub fn html(&self, kind: &str, details: &impl Serialize) -> String {
        let data = json!({ "kind": kind, "scene": self.layout(), "details": details });
        // Without `<`, nothing in a name can end the element or open a comment.
        let data = data.to_string().replace('<', r"\u003c");
        let (before, after) =
            VIEWER.split_once(DATA_MARK).expect("the viewer has a place for data");

        let per_frame = 8 * self.scene.mesh.vertices.len() + 100;
        let size = VIEWER.len() + data.len() + self.arrays.len() + self.frames.len() * per_frame;
        let mut html = String::with_capacity(size + 100);
        html.extend([
            before,
            r#"<script type="application/json" id="data">"#,
            &data,
            "</script>\n",
        ]);
        html.push_str(&self.arrays);
        for frame in &self.frames {
            push_array(&mut html, &format!("frame-{}", frame.number), &frame.positions);
        }
        html + after
    }

    fn layout(&self) -> serde_json::Value {
        let Scene { poses, viewpoint, simplified, .. } = self.scene;
        let describe = |frame: &PackedFrame| {
            let origin = self.scene.reference_bounds(frame.number).centre();
            let unit = self.scene.unit(frame.number);
            json!({
                "number": frame.number,
                "subject": frame.subject,
                "isReference": poses.subjects()[frame.subject].reference == frame.number,
                "centre": ((frame.centre - origin) / unit).to_array(),
                "step": frame.step / unit,
            })
        };
        json!({
            "frames": self.frames.iter().map(describe).collect::<Vec<_>>(),
            "viewpoint": viewpoint,
            "simplified": simplified,
            "input": {
                "frames": self.subjects.iter().map(|subject| 1 + subject.poses.len()).sum::<usize>(),
                "subjects": self.subjects.len(),
                "triangles": poses.polygons().triangle_count(),
            },
        })
    }
}

/// Whether a file's text is a [`Page`], of this version or any other.
pub fn is_page(html: &str) -> bool {
    html.contains(r#"<meta name="generator" content="meshseg">"#)
}

fn push_array<T: Pod>(html: &mut String, name: &str, values: &[T]) {
    html.extend([r#"<script type="text/plain" id="array-"#, name, r#"">"#]);
    STANDARD.encode_string(bytemuck::cast_slice::<T, u8>(values), html);
    html.push_str("</script>\n");
}
