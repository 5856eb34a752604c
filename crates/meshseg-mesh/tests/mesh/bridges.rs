//! The links between shells.

use meshseg_mesh::{Labeling, PoseSet, Surface};
use meshseg_synth::{ChainSpec, DebrisSpec, KnownParts};

fn tube() -> KnownParts {
    ChainSpec { links: 4, rings: 20, poses: 4, ..Default::default() }.generate()
}

/// Riding shells, loose pieces, and faces too far apart to weld.
fn crowds() -> [PoseSet; 3] {
    let debris = DebrisSpec { pieces: 500, still: 50, poses: 4, ..Default::default() };
    [tube().with_studs(1000, 1), debris.generate(), tube().into_soup(5e-3, 1)].map(|c| c.poses)
}

#[test]
fn crowds_of_shells_are_connected_by_a_few_links_for_each_face() {
    for poses in crowds() {
        let surface = Surface::new(&poses);
        assert!(surface.shells().part_count() >= 500);
        assert_eq!(surface.graph().shells().part_count(), 1);
        assert!(surface.graph().links().count() < 3 * poses.face_count());
    }
}

#[test]
fn the_surface_does_not_depend_on_the_thread_count() {
    for poses in crowds() {
        let [one, five] = [1, 5].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| Surface::new(&poses))
        });
        assert!(one.graph() == five.graph() && one.welds() == five.welds());
        assert!(one.bodies() == five.bodies() && one.figure() == five.figure());
    }
}

#[test]
fn studs_and_unwelded_faces_form_one_body_whose_true_parts_are_connected() {
    for messy in [tube().with_studs(1000, 1), tube().into_soup(3e-3, 1)] {
        let surface = Surface::new(&messy.poses);
        assert_eq!(surface.bodies().part_count(), 1);
        // The faces across a joint go with the link before it.
        let mut last = 0;
        let parts = messy.true_parts.iter().map(|part| {
            last = part.unwrap_or(last);
            last
        });
        let parts = Labeling::from_labels(&Vec::from_iter(parts));
        assert_eq!(surface.graph().pieces(parts.labels()).sizes(), parts.sizes());
    }
}
