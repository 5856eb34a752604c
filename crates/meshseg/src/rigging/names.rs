//! Naming rigid pieces after the objects that they carry.

use std::collections::{HashMap, HashSet};

use meshseg_io::Loaded;

use super::Rigged;

impl Rigged {
    /// Each bone's name. One that carries a rigid piece of a single object of `input` has that
    /// object's name, and a number if it shares the object with other bones.
    pub fn names(&self, input: &Loaded) -> Vec<String> {
        let (rig, polygons) = (&self.rig, input.poses.polygons());
        let mut carried = vec![HashSet::new(); rig.names.len()];
        for section in &input.look.sections {
            let bone_of = |face| rig.influences[polygons.face(face)[0] as usize].leader();
            let bones = Vec::from_iter(section.faces.clone().map(bone_of));
            for run in bones.chunk_by(|a, b| a == b) {
                carried[run[0]].insert(input.look.objects[section.object].as_str());
            }
        }
        let mut shares = HashMap::<&str, (usize, usize)>::new();
        carried.iter().flatten().for_each(|object| shares.entry(object).or_default().0 += 1);
        let (mut names, mut taken) =
            (rig.names.clone(), HashSet::<_>::from_iter(rig.names.clone()));
        for (bone, objects) in carried.iter().enumerate() {
            let is_named =
                |name: &&&str| rig.is_piece[bone] && objects.len() == 1 && !name.is_empty();
            let Some(&object) = objects.iter().find(is_named) else { continue };
            let (bones, last) = shares.entry(object).or_default();
            let numbered = std::iter::repeat_with(|| {
                *last += 1;
                format!("{object}_{last}")
            });
            let mut variants = (*bones == 1).then(|| object.into()).into_iter().chain(numbered);
            names[bone] = variants.find(|name| taken.insert(name.clone())).unwrap_or_default();
        }
        names
    }
}
