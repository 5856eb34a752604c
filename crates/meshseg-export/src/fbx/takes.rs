//! Takes, as linear curves on a grid of frames.

use glam::DVec3;
use meshseg_io::Take;

use super::objects::{Id, Objects, plain};
use super::record::{Record, animatable, time};
use super::skeleton::{PROPERTIES, Skeleton};
use crate::error::ExportError;

const TICKS_A_SECOND: f64 = 46_186_158_000.0;
/// The frame rates that FBX has numbers for, and its number for any other.
const MODES: [(f64, i32); 13] = [
    (120.0, 1),
    (100.0, 2),
    (60.0, 3),
    (50.0, 4),
    (48.0, 5),
    (30.0, 6),
    (30.0 / 1.001, 9),
    (25.0, 10),
    (24.0, 11),
    (24.0 / 1.001, 13),
    (96.0, 15),
    (72.0, 16),
    (60.0 / 1.001, 17),
];
const CUSTOM: i32 = 14;
const LINEAR_KEY: i32 = 4;

#[derive(Clone, Copy)]
pub(super) struct Rate {
    pub fps: f64,
    pub mode: i32,
}

impl Rate {
    /// That of the median step between keys.
    pub fn of(takes: &[Take]) -> Self {
        let mut steps = Vec::from_iter(
            takes.iter().flat_map(|take| take.times.windows(2).map(|pair| pair[1] - pair[0])),
        );
        steps.sort_by(f64::total_cmp);
        let fps = steps.get(steps.len().saturating_sub(1) / 2).map_or(24.0, |step| 1.0 / step);
        let mut usual = MODES.into_iter().chain([(fps.round(), CUSTOM)]);
        let (fps, mode) =
            usual.find(|own| (own.0 / fps - 1.0).abs() < 3e-4).unwrap_or((fps, CUSTOM));
        Self { fps, mode }
    }

    /// A time that is rounded goes back to its frame.
    fn ticks(self, seconds: f64) -> i64 {
        let frames = seconds * self.fps;
        let frames = if (frames - frames.round()).abs() < 0.01 { frames.round() } else { frames };
        (frames / self.fps * TICKS_A_SECOND).round() as i64
    }

    /// Engines refuse a take of no length, so a single pose lasts a frame.
    pub fn end(self, take: &Take) -> i64 {
        self.ticks(take.times.last().copied().filter(|&last| last > 0.0).unwrap_or(1.0 / self.fps))
    }
}

/// Adds a take's curves, and returns its entry in the list of takes.
pub(super) fn add(
    take: &Take,
    rate: Rate,
    skeleton: &Skeleton,
    objects: &mut Objects,
) -> Result<Record, ExportError> {
    let ascending = take.times.iter().scan(-1_i64, |last, &seconds| {
        *last = rate.ticks(seconds).max(last.saturating_add(1));
        Some(*last)
    });
    let (ticks, end) = (Vec::from_iter(ascending), rate.end(take));
    let stack = objects.add(["AnimationStack", "AnimStack", ""], &take.name, |own| {
        own.properties([
            time("LocalStart", 0),
            time("LocalStop", end),
            time("ReferenceStart", 0),
            time("ReferenceStop", end),
        ])
    });
    // Blender adds a layer's name to its action's, unless it is the take's own.
    let layer =
        objects.add(["AnimationLayer", "AnimLayer", ""], &take.name, |own| own.properties([]));
    objects.connect(layer, stack);
    for track in &take.tracks {
        let values: [Option<Vec<DVec3>>; 3] = [
            track.translates.then(|| track.keys.iter().map(|key| key.translation).collect()),
            Some(
                skeleton.orders[track.joint]
                    .angles(track.keys.iter().map(|key| key.rotation))
                    .collect(),
            ),
            track.scales.then(|| track.keys.iter().map(|key| key.scale).collect()),
        ];
        for ((property, name), values) in PROPERTIES.into_iter().zip(["T", "R", "S"]).zip(values) {
            let Some(values) = values else { continue };
            let curves = add_curves(name, &ticks, &values, objects)?;
            objects.connect(curves, layer);
            objects.drive(curves, skeleton.bind_pose[track.joint].0, property);
        }
    }
    let (name, span) = (plain(&take.name), |name| Record::new(name).value(0_i64).value(end));
    Ok(Record::new("Take")
        .value(&name[..])
        .field("FileName", format!("{name}.tak"))
        .with(["LocalTime", "ReferenceTime"].map(span)))
}

fn add_curves(
    name: &str,
    ticks: &[i64],
    values: &[DVec3],
    objects: &mut Objects,
) -> Result<Id, ExportError> {
    const AXES: [&str; 3] = ["d|X", "d|Y", "d|Z"];
    if !values.iter().all(|value| value.as_vec3().is_finite()) {
        return Err(ExportError::OutOfRange);
    }
    let first = values.first().copied().unwrap_or_default();
    let node = objects.add(["AnimationCurveNode", "AnimCurveNode", ""], name, |own| {
        own.properties((0..3).map(|axis| animatable(AXES[axis], first[axis])))
    });
    for axis in 0..3 {
        let curve = objects.add(["AnimationCurve", "AnimCurve", ""], "", |own| {
            own.field("Default", first[axis])
                .field("KeyVer", 4008)
                .field("KeyTime", ticks.to_vec())
                .field(
                    "KeyValueFloat",
                    Vec::from_iter(values.iter().map(|value| value[axis] as f32)),
                )
                .field("KeyAttrFlags", vec![LINEAR_KEY])
                .field("KeyAttrDataFloat", vec![0.0_f32; 4])
                .field("KeyAttrRefCount", vec![ticks.len() as i32])
        });
        objects.drive(curve, node, AXES[axis]);
    }
    Ok(node)
}
