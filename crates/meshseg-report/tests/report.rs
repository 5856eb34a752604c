//! What the page and the picture hold. The viewer's own tests run it in a browser.

use base64::Engine;
use glam::DVec3;
use meshseg_mesh::{Frame, Labeling, Polygons, PoseSet};
use meshseg_report::{Page, Scene, is_page};
use meshseg_synth::FigureSpec;
use serde_json::{Value, json};

const RED: [u8; 3] = [200, 0, 0];
const BLUE: [u8; 3] = [0, 0, 200];

fn element<'a>(html: &'a str, id: &str) -> &'a str {
    let (_, rest) = html.split_once(&format!(r#"id="{id}">"#)).unwrap();
    rest.split_once("</script>").unwrap().0
}

fn data(html: &str) -> Value {
    serde_json::from_str(element(html, "data")).unwrap()
}

fn array<T: bytemuck::Pod>(html: &str, name: &str) -> Vec<T> {
    let text = element(html, &format!("array-{name}"));
    let bytes = base64::engine::general_purpose::STANDARD.decode(text).unwrap();
    bytes.chunks(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect()
}

fn pixels(file: &[u8]) -> Vec<[u8; 3]> {
    let mut reader = png::Decoder::new(std::io::Cursor::new(file)).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut bytes).unwrap();
    bytes.as_chunks().0.to_vec()
}

/// A unit square of quads at `origin`, in two halves. Each frame is one unit further along X.
fn sheet(side: u32, frames: usize, origin: f64) -> (PoseSet, Labeling) {
    let grid = |size: u32| (0..size * size).map(move |i| (i % size, i / size));
    let at = |x: u32, y: u32| y * (side + 1) + x;
    let quads = grid(side).map(|(x, y)| [at(x, y), at(x + 1, y), at(x + 1, y + 1), at(x, y + 1)]);
    let frame = |frame: usize| {
        let start = DVec3::new(frame as f64, 0.0, 0.0) + origin;
        let point =
            |(x, y): (u32, u32)| start + DVec3::new(x.into(), y.into(), 0.0) / f64::from(side);
        Frame::F64(grid(side + 1).map(|place| point(place).to_array()).collect())
    };
    let halves: Vec<bool> = grid(side).map(|(x, _)| x < side / 2).collect();
    let poses = PoseSet::new(quads.collect(), (0..frames).map(frame).collect()).unwrap();
    (poses, Labeling::from_labels(&halves))
}

fn page(poses: &PoseSet, labeling: &Labeling) -> String {
    Page::new(&Scene::new(poses, labeling)).html("segment", &())
}

#[test]
fn names_cannot_leave_the_data() {
    let (poses, labeling) = sheet(2, 2, 0.0);
    let details = json!({ "name": "</script><!--<script><!--data-->\\u003c" });
    let html = Page::new(&Scene::new(&poses, &labeling)).html("segment", &details);
    assert!(!element(&html, "data").contains('<'));
    assert_eq!(data(&html)["details"], details);
    assert!(is_page(&html) && !is_page("<html>someone else's report</html>"));
}

#[test]
fn distance_from_the_origin_costs_no_precision() {
    let packed = |origin: f64| {
        let (poses, labeling) = sheet(8, 3, origin);
        let shift =
            |frame: usize, _| [[1., 0., 0., frame as f64], [0., 1., 0., 0.], [0., 0., 1., 0.]];
        let scene = Scene::new(&poses, &labeling);
        let html =
            Page::new(&scene).with_motions(labeling.part_count(), shift).html("segment", &());
        (array::<i16>(&html, "frame-2"), array::<[f32; 4]>(&html, "motions"))
    };
    let (positions, motions) = packed(1e9);
    assert_eq!(positions[..3], [-i16::MAX, -i16::MAX, 0]);
    assert!(motions.iter().all(|row| row[3] == 0.0), "each frame's own centre takes the shift");
    assert_eq!((positions, motions), packed(0.0));
}

#[test]
fn a_huge_mesh_is_simplified_and_thinned_but_keeps_its_border() {
    let (poses, labeling) = sheet(340, 40, 0.0);
    let html = page(&poses, &labeling);
    let scene = &data(&html)["scene"];
    assert_eq!(scene["simplified"], true);
    assert!((15..40).contains(&scene["frames"].as_array().unwrap().len()));
    assert!(html.len() < 12_000_000);

    let (points, parts) = (array::<[i16; 3]>(&html, "frame-0"), array::<u32>(&html, "parts"));
    assert!((30_000..=200_000).contains(&parts.len()));
    let triangles = array::<[u32; 3]>(&html, "triangles");
    let across = |part: u32| {
        let own = triangles.iter().zip(&parts).filter(move |&(_, &other)| other == part);
        own.flat_map(|(corners, _)| corners).map(|&corner| points[corner as usize][0])
    };
    let left = labeling.labels()[0];
    assert_eq!(across(left).max(), across(1 - left).min(), "the border is still one straight line");
}

#[test]
fn copies_of_a_vertex_are_joined_unless_they_part() {
    let polygons = Polygons::from_triangles(&[[0, 1, 2], [3, 4, 5]]);
    let closed =
        vec![[0., 0., 0.], [1., 0., 0.], [0., 1., 0.], [0., 1., 0.], [1., 0., 0.], [1., 1., 0.]];
    let mut open = closed.clone();
    open[4][2] = 0.5;
    for (pose, triangles) in [(closed.clone(), [0, 1, 2, 2, 1, 3]), (open, [0, 1, 2, 3, 4, 5])] {
        let frames = vec![Frame::F32(closed.clone()), Frame::F32(pose)];
        let poses = PoseSet::new(polygons.clone(), frames).unwrap();
        let html = page(&poses, &Labeling::from_labels(&[0, 0]));
        assert_eq!(array::<u32>(&html, "triangles"), triangles);
    }
}

#[test]
fn the_picture_shows_each_part_without_gaps() {
    let (poses, labeling) = sheet(30, 6, 1e9);
    let pixels = pixels(&Scene::new(&poses, &labeling).picture(|part| [RED, BLUE][part]));
    let pure = |pixel: &[u8; 3]| pixel[1] == 0;
    for channel in [0, 2] {
        let count = pixels.iter().filter(|pixel| pure(pixel) && pixel[channel] > 150).count();
        assert!(count > pixels.len() / 4, "{count} of {}", pixels.len());
    }
    assert!(!pixels.windows(3).any(|row| pure(&row[0]) && !pure(&row[1]) && pure(&row[2])));
}

#[test]
fn the_picture_does_not_depend_on_winding() {
    let figure = FigureSpec::default().generate();
    let draw = |poses: &PoseSet| {
        pixels(&Scene::new(poses, &figure.labels).picture(|part| [RED, BLUE][part % 2]))
    };
    let reversed = figure.poses.polygons().iter().map(|face| [face[0], face[2], face[1]]).collect();
    let inside_out = PoseSet::new(reversed, figure.poses.frames().to_vec()).unwrap();
    let (expected, found) = (draw(&figure.poses), draw(&inside_out));
    assert_eq!(expected.len(), found.len());
    let differing = expected.iter().zip(&found).filter(|(a, b)| a != b).count();
    assert!(differing < expected.len() / 100, "{differing} pixels");
}

#[test]
fn a_mesh_with_no_extent_gives_a_blank_picture() {
    let frames = vec![Frame::F32(vec![[1.0; 3]; 3]); 2];
    let poses = PoseSet::new(Polygons::from_triangles(&[[0, 1, 2]]), frames).unwrap();
    let labeling = Labeling::from_labels(&[0]);
    assert!(pixels(&Scene::new(&poses, &labeling).picture(|_| RED)).iter().all(|&p| p == [255; 3]));
    assert!(is_page(&page(&poses, &labeling)));
}

#[test]
fn a_thinned_subject_keeps_the_frame_asked_for() {
    let (poses, labeling) = sheet(100, 120, 0.0);
    let scene = Scene::new(&poses, &labeling);
    let html = Page::of_subject(&scene, 0, 2, 2).html("rig", &());
    let frames = data(&html)["scene"]["frames"].as_array().unwrap().clone();
    let numbers = Vec::from_iter(frames.iter().map(|frame| frame["number"].as_u64().unwrap()));
    assert_eq!(numbers[..5], [0, 1, 2, 3, 5]);
}
