//! Transforms: stacks of scales, translations, rotations and matrices.

use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3};

use super::archive::Archive;
use super::ogawa::Group;
use super::property::{Compound, Property};
use super::time::Timeline;
use crate::error::Fault;

/// The header has one byte for their number.
const MOST_OPERATIONS: usize = 255;

#[derive(Debug, Clone, Copy)]
enum Operation {
    Scale,
    Translate,
    RotateAboutGivenAxis,
    Matrix,
    RotateAbout(DVec3),
}

impl Operation {
    /// The low four bits only hint at the operation's role in the exporting program.
    fn decode(code: u8) -> Option<Self> {
        Some(match code >> 4 {
            0 => Self::Scale,
            1 => Self::Translate,
            2 => Self::RotateAboutGivenAxis,
            3 => Self::Matrix,
            4 => Self::RotateAbout(DVec3::X),
            5 => Self::RotateAbout(DVec3::Y),
            6 => Self::RotateAbout(DVec3::Z),
            _ => return None,
        })
    }

    fn channels(self) -> usize {
        match self {
            Self::Scale | Self::Translate => 3,
            Self::RotateAboutGivenAxis => 4,
            Self::Matrix => 16,
            Self::RotateAbout(_) => 1,
        }
    }

    fn transform(self, values: &[f64]) -> DAffine3 {
        match self {
            Self::Scale => DAffine3::from_scale(DVec3::from_slice(values)),
            Self::Translate => DAffine3::from_translation(DVec3::from_slice(values)),
            Self::RotateAboutGivenAxis => match DVec3::from_slice(values).try_normalize() {
                Some(axis) => DAffine3::from_axis_angle(axis, values[3].to_radians()),
                None => DAffine3::IDENTITY,
            },
            // Alembic's rows act on row vectors, so they are our columns.
            Self::Matrix => DAffine3::from_mat4(DMat4::from_cols_slice(values)),
            Self::RotateAbout(axis) => DAffine3::from_axis_angle(axis, values[0].to_radians()),
        }
    }
}

pub(super) struct Xform {
    /// Outermost first.
    operations: Vec<Operation>,
    values: Option<Property>,
    inherits: Option<Property>,
}

impl Xform {
    pub fn read(archive: &Archive, object: Group) -> Result<Self, Fault> {
        let schema = match Compound::of_object(archive, object)?.get(".xform") {
            Some(schema) => schema.members(archive)?,
            None => Compound::default(),
        };
        let mut operations = Vec::new();
        if let Some(codes) = schema.get(".ops") {
            if codes.count(archive, 0)? > MOST_OPERATIONS {
                return Err(codes.invalid("has too many operations"));
            }
            let decoded: Option<_> =
                codes.bytes(archive, 0)?.into_iter().map(Operation::decode).collect();
            operations = decoded.ok_or_else(|| codes.invalid("has an unknown operation"))?;
        }
        let values = if operations.is_empty() { None } else { Some(schema.require(".vals")?) };
        Ok(Self { operations, values: values.cloned(), inherits: schema.get(".inherits").cloned() })
    }

    pub fn properties(&self) -> impl Iterator<Item = &Property> {
        self.values.iter().chain(&self.inherits)
    }

    /// The transform to world space in one frame, given that of the parent.
    pub fn world(
        &self,
        archive: &Archive,
        timeline: &Timeline,
        frame: usize,
        parent: DAffine3,
    ) -> Result<DAffine3, Fault> {
        let mut local = DAffine3::IDENTITY;
        if let Some(values) = &self.values {
            let moment = timeline.locate(values, frame);
            local = self.local(archive, values, moment.sample)?;
            if let Some(blend) = moment.blend {
                local = between(local, self.local(archive, values, moment.sample + 1)?, blend);
            }
        }
        let inherits = match &self.inherits {
            Some(flag) => exactly(1, archive, flag, timeline.locate(flag, frame).sample)? != [0.0],
            None => true,
        };
        Ok(if inherits { parent * local } else { local })
    }

    fn local(
        &self,
        archive: &Archive,
        values: &Property,
        sample: usize,
    ) -> Result<DAffine3, Fault> {
        let channels = self.operations.iter().map(|operation| operation.channels()).sum();
        let values = exactly(channels, archive, values, sample)?;
        let mut rest = &values[..];
        let mut product = DAffine3::IDENTITY;
        for operation in &self.operations {
            product *= operation.transform(rest);
            rest = &rest[operation.channels()..];
        }
        Ok(product)
    }
}

fn exactly(
    count: usize,
    archive: &Archive,
    property: &Property,
    sample: usize,
) -> Result<Vec<f64>, Fault> {
    if property.count(archive, sample)? != count {
        return Err(property.invalid(&format!("should have {count} values in sample {sample}")));
    }
    let values = property.floats(archive, sample)?;
    if values.len() != count || !values.iter().all(|value| value.is_finite()) {
        return Err(Fault::unusable(
            format!("the transform is NaN or infinite in sample {sample}"),
            "repair it and export again",
        ));
    }
    Ok(values)
}

/// Blends rotations apart from the rest, as blended matrices would shrink a turning object.
fn between(from: DAffine3, to: DAffine3, blend: f64) -> DAffine3 {
    let [(from_turn, from_stretch), (to_turn, to_stretch)] = [from, to].map(|transform| {
        let turn = rotation_of(transform.matrix3);
        (turn, DMat3::from_quat(turn.inverse()) * transform.matrix3)
    });
    let turn = DMat3::from_quat(from_turn.slerp(to_turn, blend));
    let stretch = from_stretch * (1.0 - blend) + to_stretch * blend;
    DAffine3::from_mat3_translation(turn * stretch, from.translation.lerp(to.translation, blend))
}

/// The rotation in a QR factorisation; the identity if the matrix is too flat to have one.
fn rotation_of(matrix: DMat3) -> DQuat {
    let normal = matrix.x_axis.cross(matrix.y_axis);
    match (matrix.x_axis.try_normalize(), normal.try_normalize()) {
        (Some(x), Some(z)) => DQuat::from_mat3(&DMat3::from_cols(x, z.cross(x), z)),
        _ => DQuat::IDENTITY,
    }
}
