//! Face graphs and labelings on small, awkward meshes.

use meshseg_mesh::{FaceGraph, Frame, Labeling, Polygons, PoseSet, Surface};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::welding::lips;

#[test]
fn shells_are_linked_unless_kept_apart() {
    let poses = lips(&[0.0, 9.0]);
    assert_eq!(Surface::new(&poses).graph().shells().part_count(), 1);
    assert_eq!(Surface::new(&poses).bodies().part_count(), 2);
    assert_eq!(Surface::with_shells_apart(&poses).graph().shells().part_count(), 2);
}

#[test]
fn thousands_of_faces_on_one_edge_give_a_connected_graph_of_linear_size() {
    let graph = FaceGraph::from_polygons(&(2..5000).map(|tip| [0, 1, tip]).collect());
    assert_eq!((graph.shells().part_count(), graph.links().count()), (1, graph.len() - 1));
}

#[test]
fn the_adjusted_rand_index_has_its_known_value() {
    let [a, b] = [[0, 0, 1, 1], [0, 0, 1, 2]].map(|labels| Labeling::from_labels(&labels));
    assert!((a.adjusted_rand(&b) - 4.0 / 7.0).abs() < 1e-12);
}

#[test]
fn deserialising_checks_what_the_constructors_do() {
    use serde_json::{from_value, json, to_value};
    let poses = lips(&[0.0, 0.1, 0.2]).with_reference(1).unwrap();
    let stored = to_value(&poses).unwrap();
    assert_eq!(from_value::<PoseSet>(stored.clone()).unwrap(), poses);
    for (place, damage) in [
        ("/polygons/corners/0", json!(6)),
        ("/polygons/starts", json!([])),
        ("/polygons/starts", json!([0, 2, 6])),
        ("/polygons/starts", json!([0, 7, 6])),
        ("/frames", json!([])),
        ("/frames/1/F64", json!([[0, 0, 0]])),
        ("/subjects", json!([])),
        ("/subjects/0/reference", json!(3)),
        ("/subjects/0/poses", json!([2, 0])),
    ] {
        let mut damaged = stored.clone();
        *damaged.pointer_mut(place).unwrap() = damage;
        assert!(from_value::<PoseSet>(damaged).is_err(), "{place}");
    }
    assert!(from_value::<Labeling>(json!({ "labels": [0, 0, 1], "sizes": [2, 1] })).is_ok());
    assert!(from_value::<Labeling>(json!({ "labels": [0, 0, 5], "sizes": [2, 1] })).is_err());
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn faces_are_neighbours_exactly_if_they_share_a_side(faces in vec(vec(0u32..12, 3..6), 1..8)) {
        let polygons: Polygons = faces.iter().collect();
        let graph = FaceGraph::from_polygons(&polygons);
        for (a, b) in (0..faces.len()).flat_map(|a| (0..faces.len()).map(move |b| (a, b))) {
            let shared = polygons.sides(a).any(|(u, v)| polygons.sides(b).any(|side| side == (u, v) || side == (v, u)));
            prop_assert_eq!(graph.neighbours(a).contains(&(b as u32)), shared && a != b);
        }
    }

    #[test]
    fn any_mesh_has_a_connected_surface(faces in vec(vec(0u32..20, 3..5), 1..30), points in vec([0u8..3, 0u8..3, 0u8..2], 40)) {
        let frames = points.chunks(20).map(|frame| Frame::F32(frame.iter().map(|p| p.map(f32::from)).collect()));
        let poses = PoseSet::new(faces.iter().collect(), frames.collect()).unwrap();
        let surface = Surface::new(&poses);
        prop_assert_eq!(surface.graph().shells().part_count(), 1);
        prop_assert_eq!(&surface.graph().pieces(surface.bodies().labels()), surface.bodies());
    }

    #[test]
    fn a_labeling_is_its_partition_with_the_largest_part_first(labels in vec(-3i64..40, 1..60)) {
        let labeling = Labeling::from_labels(&labels);
        prop_assert!(labeling.sizes().is_sorted_by(|a, b| a >= b));
        prop_assert_eq!(&labeling, &Labeling::from_labels(&Vec::from_iter(labels.iter().map(|label| 1000 - 7 * label))));
        let same = |a: usize, b: usize| (labels[a] == labels[b]) == (labeling.labels()[a] == labeling.labels()[b]);
        prop_assert!((0..labels.len()).all(|a| (0..a).all(|b| same(a, b))));
    }
}
