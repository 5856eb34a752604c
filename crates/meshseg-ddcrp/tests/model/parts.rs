//! The default settings on meshes whose parts are known.

use glam::{DAffine3, DQuat, DVec3};
use meshseg_ddcrp::{Method, Monitor, Prior, PriorParameters, Settings, Solution, solve};
use meshseg_linalg::diagonal;
use meshseg_mesh::{Frame, Labeling, Polygons, PoseSet, Surface};
use meshseg_synth::{Figure, FigureSpec};

use crate::reference::log_likelihood;

pub fn solve_with(poses: &PoseSet, settings: &Settings, monitor: &dyn Monitor) -> Solution {
    let surface = Surface::new(poses);
    let solution =
        solve(poses, &surface, &Prior::scaled(poses, &surface, 1.0).unwrap(), settings, monitor)
            .unwrap();
    for labeling in solution.samples.iter().chain([&solution.labeling]) {
        assert_eq!(&surface.graph().pieces(labeling.labels()), labeling, "parts are connected");
    }
    solution
}

pub fn parts_of(poses: &PoseSet) -> Labeling {
    solve_with(poses, &Settings::default(), &()).labeling
}

pub fn figure() -> Figure {
    FigureSpec::default().generate()
}

pub fn mapped(frame: &Frame, map: impl Fn(DVec3) -> DVec3) -> Frame {
    Frame::F64(frame.points().map(|point| map(point).to_array()).collect())
}

pub fn with_frames(poses: &PoseSet, frames: impl IntoIterator<Item = Frame>) -> PoseSet {
    PoseSet::new(poses.polygons().clone(), frames.into_iter().collect()).unwrap()
}

pub fn rigid_motion(step: usize) -> DAffine3 {
    let t = step as f64;
    DAffine3::from_rotation_translation(
        DQuat::from_scaled_axis(DVec3::new(0.7, -0.4 * t, 0.2) * t),
        DVec3::new(t, -2.0, 0.5) * t,
    )
}

#[test]
fn the_figure_gives_its_true_parts() {
    let figure = figure();
    let found = parts_of(&figure.poses);
    assert_eq!(found.part_count(), figure.labels.part_count());
    assert!(found.adjusted_rand(&figure.labels) > 0.85, "{}", found.adjusted_rand(&figure.labels));
}

#[test]
fn subjects_share_one_segmentation() {
    let figure = FigureSpec { subjects: 3, poses: 3, ..FigureSpec::default() }.generate();
    assert!(parts_of(&figure.poses).adjusted_rand(&figure.labels) > 0.85);
}

#[test]
fn rigid_motion_gives_one_part() {
    let poses = figure().poses;
    let exact = with_frames(
        &poses,
        (0..5).map(|i| mapped(poses.reference(0), |p| rigid_motion(i).transform_point3(p))),
    );
    let rounded = exact
        .frames()
        .iter()
        .map(|frame| Frame::F32(frame.points().map(|p| p.as_vec3().to_array()).collect()));
    assert_eq!(parts_of(&exact).part_count(), 1);
    assert_eq!(parts_of(&with_frames(&poses, rounded)).part_count(), 1);
}

#[test]
fn a_flat_sheet_splits_at_its_fold() {
    let (columns, rows, fold) = (30u32, 10u32, 12.0);
    let corner = |column: u32, row: u32| column * (rows + 1) + row;
    let quads = (0..columns).flat_map(|c| {
        (0..rows)
            .map(move |r| [corner(c, r), corner(c + 1, r), corner(c + 1, r + 1), corner(c, r + 1)])
    });
    let frame = |angle: f64| {
        let points = (0..=columns)
            .flat_map(|c| (0..=rows).map(move |r| (f64::from(c) - fold, f64::from(r))));
        Frame::F64(
            points
                .map(
                    |(x, y)| {
                        if x > 0.0 { [x * angle.cos(), y, x * angle.sin()] } else { [x, y, 0.0] }
                    },
                )
                .collect(),
        )
    };
    let poses =
        PoseSet::new(quads.collect::<Polygons>(), [0.0, 0.5, -0.9].map(frame).to_vec()).unwrap();
    let sides: Vec<bool> = (0..columns * rows).map(|face| f64::from(face / rows) < fold).collect();
    assert_eq!(parts_of(&poses), Labeling::from_labels(&sides));
}

#[test]
fn a_distant_origin_changes_nothing() {
    let poses = figure().poses;
    let offset = DVec3::new(1e6, -1e6, 0.5e6) * poses.diagonal(0);
    let far = with_frames(&poses, poses.frames().iter().map(|frame| mapped(frame, |p| p + offset)));
    assert!(parts_of(&far).adjusted_rand(&parts_of(&poses)) > 0.98);
}

#[test]
fn resting_frames_do_not_change_the_count() {
    let poses = figure().poses;
    let count = parts_of(&poses).part_count();
    for rests in [10, 90] {
        let frames = poses.frames().iter().chain(std::iter::repeat_n(poses.reference(0), rests));
        assert_eq!(parts_of(&with_frames(&poses, frames.cloned())).part_count(), count);
    }
}

#[test]
fn threads_do_not_change_the_result() {
    let poses = FigureSpec { poses: 40, ..FigureSpec::default() }.generate().poses;
    let run = |threads: usize| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let solution = pool.install(|| {
            solve_with(&poses, &Settings { chains: 3, samples: 4, ..Settings::default() }, &())
        });
        assert_eq!(solution.samples.len(), 4);
        (solution.face_confidence(&solution.labeling), solution.labeling, solution.samples)
    };
    assert!(run(1) == run(3));
}

#[test]
fn gibbs_alone_makes_exactly_the_sweeps_asked_for_and_keeps_the_best() {
    let settings = Settings { method: Method::Gibbs, sweeps: Some(12), ..Settings::default() };
    let poses = figure().poses;
    let solution = solve_with(&poses, &settings, &());
    for chain in &solution.chains {
        assert!(chain.trace.iter().map(|point| point.sweep).eq((1..=12).chain([12])));
        assert_eq!(chain.trace[12].parts, chain.best.part_count());
    }
    let points = solution.chains.iter().flat_map(|chain| &chain.trace);
    let best = points.map(|point| point.log_likelihood).fold(f64::MIN, f64::max);
    let prior = Prior::scaled(&poses, &Surface::new(&poses), 1.0).unwrap();
    let motions = meshseg_ddcrp::Motions::new(&poses, &prior, &solution.labeling, None).unwrap();
    assert!((motions.log_likelihood() - best).abs() < 1e-3);
}

#[test]
fn a_stopped_solve_still_gives_connected_parts() {
    struct Stop;
    impl Monitor for Stop {
        fn should_stop(&self) -> bool {
            true
        }
    }
    let solution = solve_with(&figure().poses, &Settings::default(), &Stop);
    assert!(solution.interrupted && solution.labeling.part_count() > 5);
}

#[test]
fn under_a_users_prior_the_search_beats_the_true_parts_and_the_sampler_alone() {
    let figure = FigureSpec { faces: 1000, poses: 4, ..FigureSpec::default() }.generate();
    let (poses, surface) = (&figure.poses, Surface::new(&figure.poses));
    let parameters = PriorParameters {
        n0: 5.0,
        s0: diagonal([1e-3; 3]),
        m: diagonal([1.0; 3]),
        k: diagonal([1e-4; 4]),
        alpha: 1e-8,
    };
    let prior = Prior::given(&parameters, poses).unwrap();
    let [searched, sampled] =
        [(Method::Search, None), (Method::Gibbs, Some(30))].map(|(method, sweeps)| {
            solve(poses, &surface, &prior, &Settings { method, sweeps, ..Settings::default() }, &())
                .unwrap()
                .labeling
        });
    assert_eq!(surface.graph().pieces(searched.labels()), searched);
    let [searched, sampled, truth] = [&searched, &sampled, &figure.labels]
        .map(|parts| log_likelihood(&parameters, poses, parts));
    assert!(searched > sampled && searched > truth, "{searched} against {sampled} and {truth}");
}
