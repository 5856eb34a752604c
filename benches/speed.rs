//! Time against faces and poses, for each step of the main job.

use std::time::Duration;

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};
use meshseg::ddcrp::{Evidence, Prior, Sampler};
use meshseg::io::{Staged, write_obj};
use meshseg::mesh::Surface;
use meshseg::{Input, Options, PoseSet, load, segment};
use meshseg_synth::{Figure, FigureSpec};
use rand::SeedableRng;
use rand_pcg::Pcg64;

const SIZES: [(usize, usize); 5] =
    [(16_000, 5), (64_000, 5), (256_000, 5), (16_000, 20), (16_000, 80)];

/// Times one job at each size. `prepare` does the untimed work and returns the timed.
fn at_each_size(
    criterion: &mut Criterion,
    name: &str,
    prepare: impl Fn(&Figure, &mut criterion::Bencher),
) {
    let mut group = criterion.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat);
    for (faces, poses) in SIZES {
        let figure = std::cell::LazyCell::new(|| {
            FigureSpec { faces, poses, ..FigureSpec::default() }.generate()
        });
        group.throughput(Throughput::Elements((faces * poses) as u64));
        group.bench_function(
            BenchmarkId::new(format!("{faces} faces"), format!("{poses} poses")),
            |bencher| prepare(&figure, bencher),
        );
    }
}

fn sweep(Figure { poses, labels, .. }: &Figure, bencher: &mut criterion::Bencher) {
    let surface = Surface::new(poses);
    let prior = Prior::scaled(poses, &surface, 1.0).expect("the figure moves");
    let evidence = Evidence::exact(poses, &surface, &prior).unwrap();
    let mut sampler =
        Sampler::from_labels(&evidence, surface.graph(), prior.alpha(), labels.labels());
    let rng = &mut Pcg64::seed_from_u64(0);
    // The first sweeps turn the starting trees into typical ones.
    (0..3).for_each(|_| sampler.sweep(rng));
    bencher.iter(|| sampler.sweep(rng));
}

fn read_obj(poses: &PoseSet, bencher: &mut criterion::Bencher) {
    let (folder, mut staged) = (tempfile::tempdir().expect("a scratch folder"), Staged::new(&[]));
    for (number, frame) in poses.frames().iter().enumerate() {
        let path = folder.path().join(format!("{number}.obj"));
        staged.write(&path, |out| write_obj(out, frame, poses.polygons())).expect("room to write");
    }
    staged.commit().expect("room to write");
    bencher.iter(|| load(&Input::from_paths([folder.path()])).expect("files just written"));
}

fn main() {
    let quick = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(300));
    let criterion = &mut quick.measurement_time(Duration::from_secs(2)).configure_from_args();
    at_each_size(criterion, "sweep", sweep);
    at_each_size(criterion, "segment", |figure, bencher| {
        bencher
            .iter(|| segment(&figure.poses, &Options::default(), &()).expect("the figure moves"));
    });
    at_each_size(criterion, "read obj", |figure, bencher| read_obj(&figure.poses, bencher));
    criterion.final_summary();
}
