//! Two runs that save to one place at the same moment, through the calls that every front end makes.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::sync::Barrier;

use meshseg::{Loaded, Monitor, Options, RigOptions, SaveOptions};
use meshseg_synth::FigureSpec;

fn input() -> Loaded {
    FigureSpec { faces: 300, poses: 3, ..Default::default() }.generate().poses.into()
}

/// The entries of a folder, with their content. Summaries and pages have times, so those lose
/// their digits.
fn contents(folder: &Path) -> BTreeMap<OsString, Vec<u8>> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let entries = paths.filter(|path| !path.ends_with("interrupted")).map(|path| {
        let mut content = fs::read(&path).unwrap();
        if path.ends_with("summary.json") || path.ends_with("dog.rig.html") {
            content.retain(|byte| !b"0123456789.e-".contains(byte));
        }
        (path.file_name().unwrap().into(), content)
    });
    entries.collect()
}

/// Races runs 0 and 1 again and again. Each time, the folder must be as one of `winners` leaves it.
fn race(winners: &[usize], save: impl Fn(usize, &Path) + Sync) {
    let outcome = |runs: &[usize]| {
        let (folder, ready) = (tempfile::tempdir().unwrap(), Barrier::new(runs.len()));
        std::thread::scope(|scope| {
            for &run in runs {
                let (folder, ready, save) = (folder.path(), &ready, &save);
                scope.spawn(move || {
                    ready.wait();
                    meshseg::with_threads(Some(1), || save(run, folder)).unwrap();
                });
            }
        });
        contents(folder.path())
    };
    let whole = Vec::from_iter(winners.iter().map(|&run| outcome(&[run])));
    for _ in 0..30 {
        let found = outcome(&[0, 1]);
        assert!(whole.contains(&found), "{:?} are of both runs", found.keys());
    }
}

fn no_report() -> SaveOptions {
    SaveOptions { no_report: true, ..Default::default() }
}

#[test]
fn two_segmentations_leave_one() {
    let input = input();
    let found = [(2, 0), (3, 2)].map(|(parts, samples)| {
        let options = Options { parts: Some(parts), samples, ..Default::default() };
        meshseg::segment(&input.poses, &options, &()).unwrap()
    });
    race(&[0, 1], |run, folder| drop(found[run].save(&input, folder, &no_report()).unwrap()));
}

#[test]
fn an_interrupted_segmentation_never_beats_a_finished_one() {
    struct StopAtOnce;
    impl Monitor for StopAtOnce {
        fn should_stop(&self) -> bool {
            true
        }
    }
    let input = input();
    let found = [&() as &dyn Monitor, &StopAtOnce]
        .map(|monitor| meshseg::segment(&input.poses, &Options::default(), monitor).unwrap());
    race(&[0], |run, folder| drop(found[run].save(&input, folder, &no_report()).unwrap()));
}

#[test]
fn two_rigs_leave_one() {
    let input = input();
    let rigs = [2, 3].map(|bones| {
        let options = RigOptions { bones: Some(bones), ..Default::default() };
        meshseg::rig(&input.poses, &options, &()).unwrap()
    });
    race(&[0, 1], |run, folder| {
        rigs[run].save(&input, &folder.join("dog.glb"), &Default::default(), &no_report()).unwrap();
    });
    // A page must not outlive its rig.
    let options = [no_report(), SaveOptions::default()];
    race(&[0, 1], |run, folder| {
        let file = folder.join("dog.glb");
        rigs[run].save(&input, &file, &Default::default(), &options[run]).unwrap();
    });
}
