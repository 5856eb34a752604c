//! The skeleton among a scene's nodes.

use glam::DAffine3;

use crate::asset::{Joint, Transform, Weights};
use crate::error::Fault;

/// The most joints that a vertex can number.
const MOST_JOINTS: usize = 16_384;

/// One of a scene's nodes. Its parent is an earlier one.
#[derive(Clone)]
pub(crate) struct SceneNode {
    pub name: String,
    pub parent: Option<usize>,
    /// Its place among the joints, if the file declares it to be one.
    pub rank: Option<usize>,
    /// Whether it is a mesh, a camera or a light.
    pub is_thing: bool,
    pub is_animated: bool,
    /// Whether it has Dem Bones' `demLock`.
    pub is_locked: bool,
    /// Its place in the world, in the bind pose.
    pub bound: DAffine3,
}

/// When a take's keys are, in seconds.
#[derive(Debug, Clone)]
pub(crate) struct Span {
    pub name: String,
    pub start: f64,
    pub end: f64,
    /// From one frame to the next.
    pub step: f64,
}

/// A scene that was opened in its bind pose.
pub(crate) trait Skeletal: Sync {
    fn nodes(&self) -> Vec<SceneNode>;

    fn spans(&self) -> Vec<Span>;

    /// Each node's place within its parent: at a time of a take, or unanimated.
    fn locals(&self, moment: Option<(usize, f64)>) -> Result<Vec<Transform>, Fault>;

    fn each_vertex(&self, visit: Visitor);
}

/// The joints, and then the plain nodes above and below them.
pub(crate) struct SceneSkeleton<'a> {
    scene: &'a dyn Skeletal,
    /// Each one's number in the scene.
    nodes: Vec<usize>,
    pub joints: Vec<Joint>,
    pub locked: Vec<bool>,
    /// Zeros for a vertex that follows no joint.
    pub weights: Vec<Weights>,
    /// Whether some vertex had more weights than are kept.
    pub has_lost_weights: bool,
}

/// Where no node is declared a joint, they are the empty ones that move; or else all empty ones
/// that carry no mesh.
fn ranks(nodes: &[SceneNode]) -> Vec<Option<usize>> {
    if nodes.iter().any(|node| node.rank.is_some()) {
        return nodes.iter().map(|node| node.rank).collect();
    }
    let moves = inherited(nodes, |node| nodes[node].is_animated && !nodes[node].is_thing);
    let carries = passed_up(nodes, |node| nodes[node].is_thing);
    let is_any_moving = moves.contains(&true);
    let is_joint = |node: usize| {
        if is_any_moving { moves[node] && !nodes[node].is_thing } else { !carries[node] }
    };
    (0..nodes.len()).map(|node| is_joint(node).then_some(node)).collect()
}

/// For each node, whether it or an ancestor passes a test.
fn inherited(nodes: &[SceneNode], test: impl Fn(usize) -> bool) -> Vec<bool> {
    let mut passes = Vec::new();
    for (number, node) in nodes.iter().enumerate() {
        passes.push(test(number) || node.parent.is_some_and(|parent| passes[parent]));
    }
    passes
}

/// The same for its descendants.
fn passed_up(nodes: &[SceneNode], test: impl Fn(usize) -> bool) -> Vec<bool> {
    let mut passes = Vec::from_iter((0..nodes.len()).map(test));
    for (number, node) in nodes.iter().enumerate().rev() {
        node.parent.inspect(|&parent| passes[parent] |= passes[number]);
    }
    passes
}

impl<'a> SceneSkeleton<'a> {
    pub fn of(scene: &'a dyn Skeletal) -> Result<Self, Fault> {
        let all = scene.nodes();
        let ranks = ranks(&all);
        let below = inherited(&all, |node| ranks[node].is_some());
        let is_kept =
            passed_up(&all, |node| ranks[node].is_some() || (below[node] && !all[node].is_thing));
        let mut nodes = Vec::from_iter((0..all.len()).filter(|&node| is_kept[node]));
        nodes.sort_by_key(|&node| ranks[node].unwrap_or(usize::MAX));
        let count = ranks.iter().flatten().count();
        super::within_limit(count, "joints", MOST_JOINTS)?;
        if count == 0 {
            return Err(Fault::unusable("it has no joints", "export it with its skeleton"));
        }
        let mut numbers = vec![None; all.len()];
        nodes.iter().enumerate().for_each(|(number, &node)| numbers[node] = Some(number));
        let rests = scene.locals(None)?;
        let joint = |&node: &usize| {
            let SceneNode { name, parent, bound, .. } = &all[node];
            let (inverse_bind, rest) = (ranks[node].map(|_| bound.inverse()), rests[node]);
            match inverse_bind.is_none_or(|own| own.is_finite()) && rest.map().is_finite() {
                true => Ok(Joint {
                    name: name.clone(),
                    parent: parent.and_then(|at| numbers[at]),
                    rest,
                    inverse_bind,
                }),
                false => {
                    Err(Fault::Invalid(format!("joint \"{name}\" has no extent, or is not finite")))
                }
            }
        };
        let joints = nodes.iter().map(joint).collect::<Result<_, _>>()?;
        let locked = nodes[..count].iter().map(|&node| all[node].is_locked).collect();

        // What has no skin follows the joint that it hangs on.
        let mut carriers = Vec::<Option<usize>>::new();
        for (node, own) in all.iter().enumerate() {
            carriers.push(
                ranks[node].and(numbers[node]).or(own.parent.and_then(|parent| carriers[parent])),
            );
        }
        let (mut weights, mut has_lost_weights) = (Vec::new(), false);
        scene.each_vertex(&mut |mesh, skin| {
            let rigid = [(mesh, 1.0)];
            let pairs =
                if skin.is_empty() { &rigid[..] } else { skin }.iter().filter(|pair| pair.1 > 0.0);
            let mut pairs =
                Vec::from_iter(pairs.filter_map(|&(node, weight)| Some((carriers[node]?, weight))));
            pairs.sort_by(|a, b| b.1.total_cmp(&a.1));
            has_lost_weights |= pairs.len() > 8;
            weights.push(weights_of(&pairs[..pairs.len().min(8)]));
        });
        Ok(Self { scene, nodes, joints, locked, weights, has_lost_weights })
    }

    /// Each joint's and plain node's place within its parent, at a time of a take.
    pub fn pose(&self, take: usize, time: f64) -> Result<Vec<Transform>, Fault> {
        let locals = self.scene.locals(Some((take, time)))?;
        let pose = Vec::from_iter(self.nodes.iter().map(|&node| locals[node]));
        let fault = || Fault::Invalid(format!("a joint is not finite at {time:.3} s"));
        pose.iter().all(|own| own.map().is_finite()).then_some(pose).ok_or_else(fault)
    }
}

/// `pairs` are at most eight, the strongest first.
fn weights_of(pairs: &[(usize, f64)]) -> Weights {
    let (total, mut weights) = (pairs.iter().map(|pair| pair.1).sum::<f64>(), Weights::default());
    for &(joint, weight) in pairs {
        let is_its =
            |place: &usize| weights.1[*place] == 0.0 || usize::from(weights.0[*place]) == joint;
        let place = (0..8).find(is_its).unwrap_or(7);
        (weights.0[place], weights.1[place]) =
            (joint as u16, weights.1[place] + (weight / total) as f32);
    }
    weights
}

/// Takes a vertex's mesh's node, and the nodes and weights of any skin.
pub(crate) type Visitor<'a> = &'a mut dyn FnMut(usize, &[(usize, f64)]);
