//! A rig as a web page.

use std::collections::BTreeSet;

use meshseg_io::Loaded;
use meshseg_mesh::Labeling;
use meshseg_report::Page;
use petgraph::graph::UnGraph;
use serde_json::json;

use super::arrays::rows;
use super::{RigSummary, Rigged};
use crate::MOST_INFLUENCES;
use crate::colours::part_colours;
use crate::report::scene_of;

impl Rigged {
    /// The content of `FILE.rig.html`: one page that opens offline, from a file or in an `iframe`'s
    /// `srcdoc`. `input` is what was rigged.
    pub fn report_html(&self, input: &Loaded, summary: &RigSummary) -> String {
        let (rig, bones) = (&self.rig, self.rig.parents.len());
        // A huge mesh is simplified within these regions.
        let leader = |corners: &[u32]| rig.influences[corners[0] as usize].bones[0];
        let regions = Vec::from_iter(input.poses.polygons().iter().map(leader));
        let regions = Labeling::from_labels(&regions);
        let scene = scene_of(input, &regions);

        let (mut led, mut weighted) = (vec![0usize; bones], vec![0usize; bones]);
        for vertex in &rig.influences {
            led[vertex.leader()] += 1;
            vertex.iter().for_each(|(bone, _)| weighted[bone] += 1);
        }
        let worst = rig.frames[rig.worst_frame()];
        let details = json!({
            "summary": summary,
            "version": env!("CARGO_PKG_VERSION"),
            "colours": self.bone_colours(input),
            "led": led,
            "weighted": weighted,
            "frames": rig.frames,
            "worst": worst,
            "names": {
                "subjects": input.subject_names,
                "frames": input.frame_names,
                "numbers": input.frame_numbers,
                "clips": input.clips,
            },
        });
        let key = |frame: usize| rig.frames.partition_point(|&other| other < frame);
        let page = Page::of_subject(&scene, self.subject, worst, bones);
        let page = match self.options.influences {
            ..=4 => self.with_weights::<4>(page),
            _ => self.with_weights::<8>(page),
        };
        page.with_points("pivots", self.subject, &rig.pivots)
            .with_motions(bones, |frame, bone| rows(&rig.transforms[key(frame)][bone]))
            .html("rig", &details)
    }

    fn with_weights<'a, const N: usize>(&self, page: Page<'a>) -> Page<'a> {
        fn first<T: Copy, const N: usize>(all: [T; MOST_INFLUENCES]) -> [T; N] {
            std::array::from_fn(|place| all[place])
        }
        let influences = &self.rig.influences;
        page.with_vertex_values("bones", |vertex| first::<_, N>(influences[vertex].bones))
            .with_vertex_values("weights", |vertex| first::<_, N>(influences[vertex].weights))
    }

    /// Bones that share a vertex, an edge or a joint get clearly different colours.
    fn bone_colours(&self, input: &Loaded) -> Vec<[u8; 3]> {
        let blended = self.rig.influences.iter().filter(|vertex| vertex.weights[1] > 0.0);
        let blended = blended.map(|vertex| (vertex.bones[0].into(), vertex.bones[1].into()));
        let jointed = (0..).zip(&self.rig.parents);
        let jointed = jointed.filter_map(|(bone, &parent)| Some((bone, parent? as u32)));
        let leader = |vertex: u32| self.rig.influences[vertex as usize].leader() as u32;
        let sides = input.poses.polygons().iter().flat_map(|corners| corners.windows(2));
        let touching = sides.map(|side| (leader(side[0]), leader(side[1])));
        let links: BTreeSet<(u32, u32)> =
            blended.chain(jointed).chain(touching).filter(|(a, b)| a != b).collect();
        let mut bones = UnGraph::default();
        for _ in &self.rig.parents {
            bones.add_node(());
        }
        bones.extend_with_edges(links);
        part_colours(&bones)
    }
}
