//! Counts of bones and weights, and error targets.

use meshseg_mesh::{Labeling, PoseSet};
use meshseg_rig::{BoneCount, ErrorTarget, MOST_BONES, RigError, RigSettings};
use meshseg_synth::{DebrisSpec, FigureSpec};

use crate::scenes::flag;
use crate::{counted, parts_of, sound_rig};

/// A dog that bulges, so that no few bones fit it exactly.
fn soft_dog() -> (PoseSet, Labeling) {
    let figure = FigureSpec { faces: 1500, ..FigureSpec::default() }.generate();
    let warp = |at: glam::DVec3| {
        at + 0.1 * figure.poses.diagonal(0) * (4.0 * at / figure.poses.diagonal(0)).map(f64::sin)
    };
    let poses = crate::remapped(&figure.poses, figure.poses.polygons().clone(), |frame| {
        frame.points().map(warp).collect()
    });
    (poses, figure.labels)
}

fn assert_falls(errors: impl Iterator<Item = f64>) {
    let errors = Vec::from_iter(errors);
    assert!(errors.is_sorted_by(|a, b| a > b), "{errors:?}");
}

fn fewest(rms: Option<f64>, max: Option<f64>, most: usize) -> RigSettings<'static> {
    counted(BoneCount::Fewest { target: ErrorTarget { rms, max }, most })
}

#[test]
fn more_bones_fit_better_up_to_one_for_each_vertex() {
    let (poses, parts) = soft_dog();
    let error = |bones, rotation_only| {
        let settings = RigSettings { rotation_only, ..counted(BoneCount::Exactly(bones)) };
        sound_rig(&poses, &parts, settings).unwrap().rms_error
    };
    assert_falls(
        [1, 4, 16, 48, 300, poses.vertex_count()].map(|bones| error(bones, false)).into_iter(),
    );
    assert_falls([4, 16, 64].map(|bones| error(bones, true)).into_iter());
}

#[test]
fn more_weights_baking_and_stretch_each_fit_better() {
    let (poses, parts) = soft_dog();
    let rig = |influences, bake, stretch| {
        let settings = RigSettings { influences, bake, stretch, ..counted(BoneCount::Exactly(10)) };
        let rig = sound_rig(&poses, &parts, settings).unwrap();
        assert_eq!(rig.parents.iter().any(Option::is_some), !bake && !stretch);
        rig.rms_error
    };
    let posable = [1, 2, 4].map(|influences| rig(influences, false, false));
    assert_falls(posable.into_iter().chain([
        rig(4, true, false),
        rig(4, false, true),
        rig(8, false, true),
    ]));
}

#[test]
fn a_target_is_met_with_about_the_fewest_bones() {
    let (poses, parts) = soft_dog();
    let fit = |settings| sound_rig(&poses, &parts, settings).unwrap();
    for bones in [8, 30] {
        let rms_error = fit(counted(BoneCount::Exactly(bones))).rms_error;
        let rig = fit(fewest(Some(rms_error), None, MOST_BONES));
        assert!(
            rig.rms_error <= rms_error && rig.parents.len() <= bones + bones.div_ceil(10),
            "{}",
            rig.parents.len()
        );
    }
}

#[test]
fn the_largest_error_is_pursued_where_it_is_the_target() {
    let (poses, parts) = soft_dog();
    let fit = |settings| sound_rig(&poses, &parts, settings).unwrap();
    for target in [3.0, 1.0] {
        let rig = fit(fewest(None, Some(target), MOST_BONES));
        let plain = fit(counted(BoneCount::Exactly(rig.parents.len())));
        assert!(rig.max_error <= target && target < plain.max_error, "{}", plain.max_error);
    }
}

#[test]
fn a_target_out_of_reach_gives_the_closest_rig() {
    let (poses, whole) = flag();
    let closest = sound_rig(&poses, &whole, fewest(Some(1e-4), None, 6)).unwrap();
    let plain = sound_rig(&poses, &whole, counted(BoneCount::Exactly(6))).unwrap();
    assert!(closest.parents.len() == 6 && closest.rms_error < 1.1 * plain.rms_error);
}

#[test]
fn a_tight_target_keeps_every_loose_piece() {
    let debris = DebrisSpec { pieces: 120, still: 0, toppling: 0, ..Default::default() }.generate();
    let rig =
        sound_rig(&debris.poses, &parts_of(&debris), fewest(None, Some(0.01), MOST_BONES)).unwrap();
    assert!(rig.parents.len() == 120 && rig.max_error < 0.01);
}

#[test]
fn budgets_out_of_range_are_refused() {
    let (poses, whole) = flag();
    let fault = |settings| sound_rig(&poses, &whole, settings).unwrap_err();
    for bones in [0, MOST_BONES + 1] {
        assert_eq!(fault(counted(BoneCount::Exactly(bones))), RigError::BadCount(bones));
    }
    for influences in [0, 9] {
        assert_eq!(
            fault(RigSettings { influences, ..RigSettings::DEFAULT }),
            RigError::BadInfluences(influences)
        );
    }
    assert!(matches!(fault(counted(BoneCount::Exactly(1000))), RigError::TooFewVertices { .. }));
}
