//! The polygons and attributes of a figure in its unanimated pose.

use glam::DMat3;
use meshseg_mesh::Polygons;
use ufbx::{Mesh, Node, Scene};

use super::figure::Figure;
use super::vector;
use crate::asset::{Layer, Look, Section, from_srgb, turned_normal, turned_tangent};
use crate::error::quoted;

/// One section for each object. The look has no materials yet.
pub fn assemble(scene: &Scene, figure: &Figure, warnings: &mut Vec<String>) -> (Polygons, Look) {
    let (mut polygons, mut look, mut first_vertex) = (Polygons::default(), Look::default(), 0);
    let mut with_lines = Vec::new();
    for (object, instance) in figure.instances.iter().enumerate() {
        let (node, mesh) = (&scene.nodes[instance.node], &scene.meshes[instance.mesh]);
        let turns = Vec::from_iter(instance.transforms(scene, true).map(|own| own.matrix3));
        let is_mirrored =
            2 * turns.iter().filter(|turn| turn.determinant() < 0.0).count() > turns.len();
        let mut section =
            Section { object, faces: polygons.len()..polygons.len(), ..Section::default() };
        let (mut corners, mut vertices) = (Vec::with_capacity(mesh.num_indices), Vec::new());
        for (number, face) in mesh.faces.iter().enumerate().filter(|(_, face)| face.num_indices > 2)
        {
            let start = corners.len();
            corners.extend((face.index_begin as usize..).take(face.num_indices as usize));
            if is_mirrored {
                corners[start + 1..].reverse();
            }
            vertices.clear();
            vertices.extend(
                corners[start..].iter().map(|&corner| first_vertex + mesh.vertex_indices[corner]),
            );
            polygons.push(&vertices);
            section.materials.push(material(node, mesh, number));
        }
        section.faces.end = polygons.len();
        with_lines.extend((section.faces.len() < mesh.num_faces).then_some(&instance.name));
        add_attributes(mesh, &corners, &turns, &mut section);
        first_vertex += mesh.num_vertices as u32;
        look.sections.push(section);
        look.objects.push(instance.name.clone());
    }
    if !with_lines.is_empty() {
        warnings.push(format!("points and lines were skipped in {}", quoted(with_lines)));
    }
    (polygons, look)
}

/// Instances of one mesh may have materials of their own.
fn material(node: &Node, mesh: &Mesh, face: usize) -> Option<u32> {
    let slot = mesh.face_material.get(face).map_or(0, |&slot| slot as usize);
    Some(node.materials.as_ref().get(slot)?.element.typed_id)
}

fn add_attributes(mesh: &Mesh, corners: &[usize], turns: &[DMat3], section: &mut Section) {
    let (each, turn) =
        (|| corners.iter().copied(), |corner: usize| turns[mesh.vertex_indices[corner] as usize]);
    let normal = |corner: usize| vector(mesh.vertex_normal[corner]);
    if mesh.vertex_normal.exists {
        section.set_normals(each().map(|at| turned_normal(normal(at), turn(at))).collect());
    }
    if mesh.vertex_normal.exists && mesh.vertex_tangent.exists {
        let tangent = |at: usize| {
            let along = vector(mesh.vertex_tangent[at]);
            let across = mesh.vertex_bitangent.exists.then(|| vector(mesh.vertex_bitangent[at]));
            turned_tangent(
                along,
                across.map_or(1.0, |across| normal(at).cross(along).dot(across)),
                turn(at),
            )
        };
        section.tangents = Some(each().map(tangent).collect());
    }
    for set in mesh.uv_sets.iter().filter(|set| set.vertex_uv.exists) {
        let uvs = each().map(|at| set.vertex_uv[at]).map(|uv| [uv.x as f32, uv.y as f32]);
        section.uv_sets.push(Layer::new(&set.name, uvs.collect()));
    }
    for set in mesh.color_sets.iter().filter(|set| set.vertex_color.exists) {
        let colours = each().map(|at| set.vertex_color[at]).map(|own| [own.x, own.y, own.z, own.w]);
        let linear = colours.map(|own| from_srgb(own.map(|value| value as f32)));
        section.colour_sets.push(Layer::new(&set.name, linear.collect()));
    }
}
