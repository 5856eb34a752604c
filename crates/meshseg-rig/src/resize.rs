//! Adding bones where the fit is worst, and taking away those that are missed least.

use crate::bones::Freedom;
use crate::draft::{Draft, Role};
use crate::levels::Level;
use crate::stage::Stage;
use crate::weights::{WeightsStep, adjacent_bones};
use crate::{Influences, RigSettings};

/// Regions with less than this share of the worst one's error are not split along with it.
const SORE: f64 = 0.05;

impl Draft {
    /// A new bone takes a `donor`'s weight on some nodes, which changes nothing until their motions part.
    fn add_twin(&mut self, donor: usize, nodes: &[u32]) -> usize {
        let twin = self.bones();
        let freedom = Some(self.roles[donor].freedom).filter(|own| !own.is_fixed());
        self.roles.push(Role { freedom: freedom.unwrap_or(Freedom::Rigid), ..Role::rigid(twin) });
        self.poses.iter_mut().for_each(|maps| maps.push(maps[donor]));
        for node in nodes.iter().map(|&node| node as usize) {
            self.weights[node] =
                self.weights[node].renamed(|bone| if bone == donor { twin } else { bone });
        }
        twin
    }

    /// The nodes around the worst of a region, as far out as they fit badly, up to half of it.
    fn sore_spot(level: &Level, region: &[u32], errors: &[f64], is_free: &mut [bool]) -> Vec<u32> {
        let around = |&node: &u32| {
            let neighbours = level.graph.neighbours(node as usize);
            let total: f64 = neighbours.iter().chain([&node]).map(|&at| errors[at as usize]).sum();
            (total / (1 + neighbours.len()) as f64, node)
        };
        let mut spot = Vec::from_iter(
            region.iter().map(around).max_by(|a, b| a.0.total_cmp(&b.0)).map(|worst| worst.1),
        );
        region.iter().for_each(|&node| is_free[node as usize] = Some(&node) != spot.first());
        level.graph.flood(&mut spot, region.len() / 2, |_, node| {
            std::mem::take(&mut is_free[node as usize])
        });
        region.iter().for_each(|&node| is_free[node as usize] = false);
        let usual = 0.5 * region.iter().map(|&node| errors[node as usize]).sum::<f64>()
            / region.len() as f64;
        let excesses = spot.iter().scan(0.0, |excess, &node| {
            *excess += errors[node as usize] - usual;
            Some(*excess)
        });
        let last = excesses.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |best| best.0);
        spot.truncate(last + 1);
        spot
    }

    /// Each bone with the nodes that it leads and their total of `errors`, worst first.
    fn worst_regions(&self, level: &Level, errors: &[f64]) -> Vec<(usize, Vec<u32>, f64)> {
        let mut regions = Vec::from_iter((0..self.bones()).map(|bone| (bone, Vec::new(), 0.0)));
        for (node, own) in self
            .weights
            .iter()
            .enumerate()
            .filter(|(at, _)| !level.nodes[*at].is_still && level.nodes[*at].lock < 1.0)
        {
            regions[own.leader()].1.push(node as u32);
            regions[own.leader()].2 += errors[node];
        }
        regions.retain(|region| region.1.len() > 1);
        regions.sort_by(|a, b| b.2.total_cmp(&a.2));
        regions
    }

    /// Splits the worst regions, once each, to add up to `count` bones. With a mirror they come in pairs.
    pub fn split(
        &mut self,
        level: &Level,
        errors: &[f64],
        count: usize,
        skipped: usize,
        is_mirrored: bool,
    ) {
        let (wanted, mut is_free) = (self.bones() + count, vec![false; level.len()]);
        self.is_refined = false;
        let mut is_split = vec![false; self.bones()];
        let mut regions = self.worst_regions(level, errors);
        let worst = regions.first().map_or(0.0, |region| region.2);
        regions.retain(|region| region.2 >= worst * SORE);
        let skipped = skipped % regions.len().max(1);
        regions.rotate_left(skipped);
        for (donor, region, _) in regions {
            let other = self.roles[donor].image;
            if self.bones() + usize::from(is_mirrored && count > 1) >= wanted || is_split[donor] {
                continue;
            }
            (is_split[donor], is_split[other]) = (true, true);
            if std::mem::take(&mut self.roles[donor].is_piece) {
                region.iter().for_each(|&node| self.is_held[node as usize] = false);
            }
            let mut spot = Self::sore_spot(level, &region, errors, &mut is_free);
            let images = spot.iter().map(|&node| level.nodes[node as usize].image);
            let is_led = |&node: &u32| {
                self.weights.get(node as usize).is_some_and(|own| own.leader() == other)
            };
            let mut opposite: Vec<u32> =
                images.filter(is_led).filter(|&node| !self.is_held[node as usize]).collect();
            spot.sort_unstable();
            let straddles = opposite.iter().any(|node| spot.binary_search(node).is_ok());
            if straddles {
                spot.append(&mut opposite);
            }
            let twin = self.add_twin(donor, &spot);
            if !opposite.is_empty() && self.bones() < wanted.max(twin + 1 + usize::from(count > 1))
            {
                let image = self.add_twin(other, &opposite);
                (self.roles[twin].image, self.roles[image].image) = (image, twin);
            }
        }
        self.halt();
    }

    /// Adds bones that move nothing yet.
    pub fn add_idle_bones(&mut self, count: usize) {
        (0..count).for_each(|_| _ = self.add_twin(0, &[]));
        self.halt();
    }

    /// Does some work with a weights step that goes by the errors alone, and looks at every bone nearby.
    fn with_plain_step<T>(
        &self,
        stage: &Stage,
        settings: &RigSettings,
        work: impl FnOnce(WeightsStep) -> T,
    ) -> T {
        self.with_step(
            stage,
            settings,
            |_| true,
            |step| work(WeightsStep { smoothing: 0.0, home_reward: 0.0, glances: 8, ..step }),
        )
    }

    /// How many bones could go before their losses add up to a `budget` of squares.
    pub fn affordable(&self, stage: &Stage, settings: &RigSettings, budget: f64) -> usize {
        let mut losses =
            self.with_plain_step(stage, settings, |step| step.losses(&self.poses, &self.weights));
        losses.sort_by(f64::total_cmp);
        let totals = losses.iter().scan(0.0, |total, loss| {
            *total += loss;
            Some(*total)
        });
        totals.take_while(|&total| total <= budget).count()
    }

    /// Up to `count` bones that are missed least, each with its mirror image. Those that would stand
    /// in for one of them are not among them. The `pin` is one of the bones that never move.
    fn cheapest(
        &self,
        stage: &Stage,
        settings: &RigSettings,
        count: usize,
        pin: Option<usize>,
    ) -> Vec<bool> {
        let losses =
            self.with_plain_step(stage, settings, |step| step.losses(&self.poses, &self.weights));
        let loss = |bone: usize| match self.roles[bone].freedom {
            _ if self.roles[bone].is_given => f64::INFINITY,
            Freedom::Still if pin != Some(bone) => 0.0,
            Freedom::Still => f64::INFINITY,
            _ => losses[bone],
        };
        let with_images = self
            .roles
            .iter()
            .enumerate()
            .map(|(bone, role)| (loss(bone) + loss(role.image), [bone, role.image]));
        let mut order = Vec::from_iter(with_images.filter(|(loss, _)| loss.is_finite()));
        order.sort_by(|a, b| a.0.total_cmp(&b.0));

        let (mut goes, mut is_needed) = (vec![false; self.bones()], vec![false; self.bones()]);
        let (adjacent, mut room) =
            (adjacent_bones(stage.level, &self.weights, self.bones()), count.min(self.bones() - 1));
        // A bone that would be missed far more than the last of them waits for the next round.
        let bar = order.get(count.min(order.len() / 2)).map_or(f64::INFINITY, |last| 4.0 * last.0);
        for (loss, pair) in order {
            let (leaving, is_free) = (
                1 + usize::from(pair[0] != pair[1]),
                !pair.iter().any(|&bone| goes[bone] || is_needed[bone]),
            );
            if leaving <= room && is_free && (loss <= bar || !goes.contains(&true)) {
                pair.iter()
                    .flat_map(|&bone| adjacent[bone].iter().take(3))
                    .for_each(|&next| is_needed[usize::from(next)] = true);
                pair.iter().for_each(|&bone| goes[bone] = true);
                room -= leaving;
            }
        }
        goes
    }

    /// Removes up to `count` bones that are missed least, and returns how many.
    pub fn remove_cheapest(
        &mut self,
        stage: &Stage,
        settings: &RigSettings,
        count: usize,
    ) -> usize {
        let is_still = |bone: usize| self.roles[bone].freedom == Freedom::Still;
        let pin = (0..self.bones()).find(|&bone| is_still(bone));
        let goes = self.cheapest(stage, settings, count, pin);
        let heir = |bone: usize| pin.filter(|_| goes[bone] && is_still(bone)).unwrap_or(bone);
        let old = Vec::from_iter(self.weights.iter().map(|own| own.renamed(heir)));
        let mut new =
            self.with_plain_step(stage, settings, |step| step.without(&self.poses, &old, &goes));
        // Where all bones within reach have gone, the weights come from further off.
        let mut reached =
            Vec::from_iter((0..new.len() as u32).filter(|&node| new[node as usize].is_some()));
        stage.level.graph.flood(&mut reached, usize::MAX, |from, to| {
            let given = new[from as usize];
            new[to as usize].is_none() && std::mem::replace(&mut new[to as usize], given).is_none()
        });
        let Some(new) = new.into_iter().collect::<Option<Vec<Influences>>>() else {
            return if count > 1 { self.remove_cheapest(stage, settings, count / 2) } else { 0 };
        };

        let kept = Vec::from_iter((0..self.bones()).filter(|&bone| !goes[bone]));
        let number = |bone: usize| kept.partition_point(|&other| other < bone);
        for (new, _) in new.iter().zip(&old).filter(|(new, old)| new != old) {
            new.iter().for_each(|(bone, _)| self.roles[bone].is_piece = false);
        }
        self.weights = new.iter().map(|own| own.renamed(number)).collect();
        self.roles = kept
            .iter()
            .map(|&bone| Role { image: number(self.roles[bone].image), ..self.roles[bone] })
            .collect();
        self.poses
            .iter_mut()
            .for_each(|maps| *maps = kept.iter().map(|&bone| maps[bone]).collect());
        self.release(stage.level);
        self.halt();
        goes.len() - kept.len()
    }
}
