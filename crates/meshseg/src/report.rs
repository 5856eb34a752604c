//! A segmentation as a web page and as a picture.

use std::path::Path;

use meshseg_io::{Loaded, read_text};
use meshseg_report::{Page, Scene};
use serde_json::json;

use crate::{Labeling, Segmentation, Summary};

/// Whether a file is a page that we wrote, and so may remove.
pub(crate) fn is_our_page(file: &Path) -> bool {
    file.is_file() && read_text(file).is_ok_and(|text| meshseg_report::is_page(&text))
}

pub(crate) fn scene_of<'a>(input: &'a Loaded, labeling: &'a Labeling) -> Scene<'a> {
    let scene = Scene::new(&input.poses, labeling);
    match input.look.space.up() {
        Some(up) => scene.with_up(up),
        None => scene,
    }
}

impl Segmentation {
    /// The content of `report.html`: one page that opens offline, from a file or in an `iframe`'s
    /// `srcdoc`. `input` is what was segmented.
    pub fn report_html(&self, input: &Loaded, summary: &Summary) -> String {
        self.page_of(&scene_of(input, &self.labeling), input, summary)
    }

    /// The content of `parts.png`: a few poses side by side, in part colours.
    pub fn picture(&self, input: &Loaded) -> Vec<u8> {
        self.picture_of(&scene_of(input, &self.labeling))
    }

    /// Both at once, which shares their preparation.
    pub(crate) fn report_and_picture(
        &self,
        input: &Loaded,
        summary: &Summary,
    ) -> (String, Vec<u8>) {
        let scene = scene_of(input, &self.labeling);
        rayon::join(|| self.page_of(&scene, input, summary), || self.picture_of(&scene))
    }

    fn page_of(&self, scene: &Scene, input: &Loaded, summary: &Summary) -> String {
        Page::new(scene)
            .with_face_values("error", |face| self.motions.face_error_percent()[face] as f32)
            .with_face_values("confidence", |face| self.face_confidence[face])
            .with_motions(self.labeling.part_count(), |frame, part| {
                self.motions.posterior(frame, part).mean()
            })
            .html("segment", &json!({ "summary": summary, "clips": input.clips }))
    }

    fn picture_of(&self, scene: &Scene) -> Vec<u8> {
        scene.picture(|part| self.parts[part].colour)
    }
}
