use meshseg_io::{Input, Loaded, ReadError, check_suspects, load};
use meshseg_mesh::{Frame, Polygons, PoseSet};

use crate::samples::*;

const SIDE: u32 = 24;
const VERTICES: u32 = SIDE * SIDE;
type Points = Vec<[f64; 3]>;

/// A unit sheet, rolled up through `angle` without stretching.
fn sheet(angle: f64) -> Points {
    let point = |vertex: u32| {
        let [x, y] = [vertex % SIDE, vertex / SIDE].map(|step| f64::from(step) / f64::from(SIDE));
        [(x * angle).sin() / angle, y, (1.0 - (x * angle).cos()) / angle]
    };
    (0..VERTICES).map(point).collect()
}

fn triangles(other_diagonal: bool) -> Vec<[u32; 3]> {
    let starts = (0..VERTICES - SIDE).filter(|vertex| vertex % SIDE < SIDE - 1);
    let halves = |start: u32| {
        let mut quad = [start, start + 1, start + SIDE + 1, start + SIDE];
        quad.rotate_left(other_diagonal.into());
        [[quad[0], quad[1], quad[2]], [quad[0], quad[2], quad[3]]]
    };
    starts.flat_map(halves).collect()
}

fn scaled(factor: f64) -> Points {
    sheet(1.0).iter().map(|point| point.map(|value| value * factor)).collect()
}

fn shuffle(vertex: u32) -> u32 {
    vertex * 251 % VERTICES
}

fn renumbered(points: &Points, number: impl Fn(u32) -> u32) -> Points {
    let mut moved = points.clone();
    (0..VERTICES).for_each(|vertex| moved[number(vertex) as usize] = points[vertex as usize]);
    moved
}

fn poses(triangles: &[[u32; 3]], frames: Vec<Points>) -> PoseSet {
    let frames = frames.into_iter().map(Frame::F64).collect();
    PoseSet::new(Polygons::from_triangles(triangles), frames).unwrap()
}

fn check(frames: Vec<Points>) -> Result<(), ReadError> {
    check_suspects(&Loaded::from(poses(&triangles(false), frames)))
}

fn four_files() -> Folder {
    let folder = Folder::new();
    for frame in 0..4 {
        let points = sheet(f64::from(frame + 1));
        folder.put(&format!("{frame}.obj"), obj(&poses(&triangles(false), vec![points])));
    }
    folder
}

#[test]
fn faces_show_another_order_even_of_two_vertices() {
    let swap = |vertex| if matches!(vertex, 30 | 400) { 430 - vertex } else { vertex };
    for (number, name) in [(shuffle as fn(u32) -> u32, "2.obj"), (swap, "2.obj"), (swap, "0.obj")] {
        let folder = four_files();
        let faces: Vec<_> = triangles(false).iter().map(|face| face.map(number)).collect();
        folder.put(name, obj(&poses(&faces, vec![renumbered(&sheet(2.0), number)])));
        let blame = format!("the vertices of {name} seem");
        assert_fails(folder.load(&[""]), &[&blame, "--trust-input"]);
        let trusted = load(&Input { trust_input: true, ..folder.input(&[""]) }).unwrap();
        assert_fails(check_suspects(&trusted), &[&blame]);
    }
}

#[test]
fn a_shuffled_first_file_alone_is_blamed() {
    let folder = four_files();
    let faces: Vec<_> = triangles(false).iter().map(|face| face.map(shuffle)).collect();
    folder.put("0.obj", obj(&poses(&faces, vec![renumbered(&sheet(2.0), shuffle)])));
    assert_fails(folder.load(&[""]), &["the vertices of 0.obj seem", "those of 1.obj"]);
}

#[test]
fn other_diagonals_and_another_face_order_pass() {
    let folder = four_files();
    let backwards: Vec<_> = triangles(false).into_iter().rev().collect();
    folder.put("1.obj", obj(&poses(&backwards, vec![sheet(5.0)])));
    folder.put("2.obj", obj(&poses(&triangles(true), vec![sheet(20.0)])));
    assert_eq!(folder.load(&[""]).unwrap().poses.frames().len(), 4);
}

#[test]
fn edge_lengths_show_another_order() {
    let (good, bad) = (|| sheet(1.0), || renumbered(&sheet(2.0), shuffle));
    assert_fails(check(vec![good(), bad(), good(), bad()]), &["of frame 1, frame 3 seem"]);
    assert_fails(check(vec![bad(), good(), good()]), &["of frame 0 seem"]);

    let folder = four_files();
    folder.put("a.pc2", pc2(&vec![bad(); 9], 1.0));
    let input = Input { reference: Some(folder.path("0.obj")), ..folder.input(&["a.pc2"]) };
    assert_fails(load(&input), &["a.pc2[0]", "and 4 more", "those of 0.obj"]);
}

#[test]
fn strong_deformation_passes() {
    let changed = |change: fn([f64; 3]) -> [f64; 3]| sheet(0.01).into_iter().map(change).collect();
    for (name, pose) in [
        ("rolled up", sheet(30.0)),
        ("flattened", changed(|[x, _, z]| [x, 0.0, z])),
        ("stretched", changed(|[x, y, z]| [6.0 * x, y, z])),
        ("torn", changed(|[x, y, z]| [x, y, z + if x > 0.5 { 2.0 } else { 0.0 }])),
        ("vanished", scaled(0.0)),
    ] {
        assert!(check(vec![sheet(0.01), pose, sheet(1.0)]).is_ok(), "{name}");
    }

    let corners = triangles(false).concat();
    let soup: Vec<_> =
        (0..corners.len() as u32 / 3).map(|face| [0, 1, 2].map(|c| 3 * face + c)).collect();
    let whole = sheet(1.0);
    let exploded = |distance: f64| -> Points {
        let place = |(corner, &vertex): (usize, &u32)| {
            let ([x, y, z], turn) = (whole[vertex as usize], (corner / 3) as f64);
            [x + distance * turn.sin(), y + distance * turn.cos(), z]
        };
        corners.iter().enumerate().map(place).collect()
    };
    assert!(
        check_suspects(&Loaded::from(poses(&soup, [0., 50., 99.].map(exploded).into()))).is_ok()
    );
}

/// The sides of cubes in a block, `side` of them each way. `corner` numbers a point of the lattice
/// for one cube.
fn cube_sides(side: u32, corner: impl Fn(u32, [u32; 3]) -> u32) -> Vec<[u32; 3]> {
    let quads =
        [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]];
    let mut triangles = Vec::new();
    for cube in 0..side.pow(3) {
        for quad in quads {
            let [a, b, c, d] = quad.map(|bits| corner(cube, cell(bits, 2)));
            triangles.extend([[a, b, c], [a, c, d]]);
        }
    }
    triangles
}

fn cell(number: u32, side: u32) -> [u32; 3] {
    [number % side, number / side % side, number / side / side]
}

/// The numbers below `count`, in an order with no pattern.
fn mixed(count: u32) -> Vec<u32> {
    let mut order = Vec::from_iter(0..count);
    order.sort_by_key(|&number| u64::from(number).pow(2).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    order
}

/// Loose cubes, in one frame for each of the `spacings` between them.
fn debris(side: u32, spacings: [f64; 2]) -> (Vec<[u32; 3]>, Vec<Points>) {
    let frame = |spacing: f64| {
        let point = |vertex: u32| {
            let (place, corner) = (cell(vertex / 8, side), cell(vertex % 8, 2));
            [0, 1, 2].map(|axis| spacing * f64::from(place[axis]) + f64::from(corner[axis]))
        };
        (0..8 * side.pow(3)).map(point).collect()
    };
    (cube_sides(side, |cube, [x, y, z]| 8 * cube + x + 2 * y + 4 * z), spacings.map(frame).into())
}

/// Cubes that share their corners, with all their inner walls.
fn lattice(side: u32) -> (Vec<[u32; 3]>, Vec<Points>) {
    let corner = |cube, corner: [u32; 3]| {
        let [x, y, z] = [0, 1, 2].map(|axis| cell(cube, side)[axis] + corner[axis]);
        x + (side + 1) * (y + (side + 1) * z)
    };
    let points = (0..(side + 1).pow(3)).map(|vertex| cell(vertex, side + 1).map(f64::from));
    (cube_sides(side, corner), vec![points.collect(); 2])
}

#[test]
fn faces_that_fill_a_volume_pass_unless_they_are_numbered_for_another_order() {
    for (name, (faces, frames)) in [
        ("packed", debris(8, [1.1, 2.0])),
        ("many", debris(20, [1.1, 2.0])),
        ("from one spot", debris(8, [0.0, 2.0])),
        ("lattice", lattice(12)),
    ] {
        let check = |faces| check_suspects(&Loaded::from(poses(faces, frames.clone())));
        assert!(check(&faces).is_ok(), "{name}");
        let order = mixed(frames[0].len() as u32);
        let wrong = Vec::from_iter(faces.iter().map(|face| face.map(|at| order[at as usize])));
        assert_fails(check(&wrong), &["--trust-input"]);
    }
}

#[test]
fn faces_that_criss_cross_each_of_several_objects_are_refused() {
    let (mut faces, mut points) = (Vec::new(), Points::new());
    let order = mixed(VERTICES);
    for object in 0..4 {
        let own = triangles(false)
            .into_iter()
            .map(|face| face.map(|at| object * VERTICES + order[at as usize]));
        faces.extend(own);
        let shift = |[x, y, z]: [f64; 3]| [x + f64::from(object % 2), y + f64::from(object / 2), z];
        points.extend(sheet(1.0).into_iter().map(shift));
    }
    let loaded = Loaded::from(poses(&faces, vec![points; 2]));
    assert_fails(check_suspects(&loaded), &["criss-cross", "frame 0"]);
}

#[test]
fn a_mirrored_cache_gets_a_warning_and_real_motion_none() {
    let folder = four_files();
    let warnings = |frames: Vec<Points>| {
        folder.put("a.pc2", pc2(&frames, 1.0));
        let input = Input { reference: Some(folder.path("3.obj")), ..folder.input(&["a.pc2"]) };
        load(&input).unwrap().warnings
    };
    let bent = |signs: [f64; 3]| {
        let flip = |point: [f64; 3]| [0, 1, 2].map(|axis| signs[axis] * point[axis]);
        [5.0, 6.0].map(|angle| sheet(angle).into_iter().map(flip).collect()).into()
    };
    for signs in [[1., 1., -1.], [-1., 1., 1.], [-1., -1., -1.]] {
        let warning = warnings(bent(signs)).concat();
        let phrases = ["a.pc2[0], a.pc2[1]: mirrored", "3.obj", "same axes"];
        assert!(phrases.iter().all(|phrase| warning.contains(phrase)), "{warning}");
    }
    assert_eq!(warnings(bent([-1., 1., -1.])), [""; 0], "half a turn");
    assert_eq!(warnings([2., 0.01, -2., -4.].map(sheet).into()), [""; 0], "bending the other way");
}

#[test]
fn a_frame_of_a_later_file_is_blamed_by_its_number_in_the_input() {
    let folder = four_files();
    folder.put("a.pc2", pc2(&[sheet(1.0), renumbered(&sheet(2.0), shuffle)], 1.0));
    assert_fails(folder.load(&["0.obj", "1.obj", "a.pc2"]), &["of a.pc2[1] (frame 3) seem"]);
}

#[test]
fn other_units_are_told_from_animated_scale() {
    let check = |factors: &[f64]| check(factors.iter().copied().map(scaled).collect());
    assert_fails(
        check(&[1., 1., 10., 1.]),
        &["units of frame 2 seem", "10 times", "--trust-input"],
    );
    assert_fails(check(&[0.001, 1., 1.]), &["units of frame 0 seem", "0.001 times"]);
    assert_fails(check(&[1., 100.]), &["units of frame 1 seem", "those of frame 0"]);
    assert_fails(check(&[1., 39., 1., 0.1, 1.]), &["units of frame 1, frame 3 seem"]);
    assert_fails(check(&[1., 2., 300., 4., 5.]), &["units of frame 2 seem"]);
    for animated in [&[1., 5., 1.][..], &[1., 3., 9., 27., 81.], &[1e-4, 1., 2., 3., 2., 1., 1e-4]]
    {
        assert!(check(animated).is_ok(), "{animated:?}");
    }
}

#[test]
fn formats_that_cannot_work_say_why_also_in_a_folder() {
    for (name, phrase) in [
        ("a.STL", "which vertex is which"),
        ("a.xyz", "no faces"),
        ("a.dae", "export it as glTF"),
        ("a.blend", "export the animation"),
    ] {
        let folder = Folder::new();
        assert_fails(folder.read(name, "solid"), &[name, phrase]);
        assert_fails(folder.load(&[""]), &[name, phrase]);
    }
    let folder = Folder::new();
    assert_eq!(folder.read("0.obj", "v 0 0 0\n").unwrap().face_count(), 0);
    folder.put("1.obj", "v 1 0 0\n");
    assert_fails(folder.load(&[""]), &["0.obj", "point cloud"]);
}

#[test]
fn among_binary_files_with_the_same_faces_one_with_others_is_found() {
    let (folder, mut faces) = (Folder::new(), triangles(false));
    for frame in 0..20 {
        folder.put(&format!("{frame}.ply"), binary_ply(&poses(&faces, vec![sheet(1.0)]), false));
    }
    let loaded = folder.load(&[""]).unwrap();
    assert_eq!((loaded.poses, loaded.warnings.len()), (poses(&faces, vec![sheet(1.0); 20]), 0));

    faces[0][0] = VERTICES - 1;
    folder.put("9.ply", binary_ply(&poses(&faces, vec![sheet(1.0)]), false));
    let warnings = folder.load(&[""]).map(|loaded| loaded.warnings).unwrap();
    assert!(warnings[0].contains("9.ply: the faces differ") && !warnings[0].contains("8.ply"));
}
