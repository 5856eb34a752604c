//! Moving borders to where the parts' motions put them, and keeping parts connected.

use std::collections::HashMap;

use super::partition::{LOOSE, Partition};

impl Partition<'_> {
    /// Moves borders and refits, for at most `rounds` rounds, and leaves every part connected.
    pub fn settle(&mut self, rounds: usize) {
        self.relax(rounds, usize::MAX);
        self.reconnect();
    }

    /// Like [`settle`](Self::settle), but checks each round. One that does not gain is undone,
    /// and the next may move borders less far.
    pub fn descend(&mut self, rounds: usize) {
        let (mut cost, mut reach) = (self.cost(), 16);
        for _ in 0..rounds {
            let mut moved = self.clone();
            moved.parts.iter_mut().for_each(|part| part.unsettled = true);
            moved.relax(1, reach);
            moved.reconnect();
            let gain = cost - moved.cost();
            if gain > 0.0 {
                (*self, cost) = (moved, cost - gain);
                if self.region.objective.holds_count() && gain < 3e-4 * cost {
                    return;
                }
            } else if gain < 0.0 && reach > 1 {
                reach /= 4;
            } else {
                return;
            }
        }
    }

    /// The best part for a site among its neighbours' parts other than its own, with its cost.
    #[inline]
    fn best_offer(&self, site: u32) -> Option<(u32, f64)> {
        let (own, neighbours) =
            (self.labels[site as usize], self.region.graph.neighbours(site as usize));
        let (mut best, mut seen) = (None::<(u32, f64)>, [own; 2]);
        for &other in neighbours {
            let part = self.labels[other as usize];
            if part == own || part == LOOSE || seen.contains(&part) {
                continue;
            }
            seen = [part, seen[0]];
            let cost = self.region.site_cost(&self.parts[part as usize].fit, site);
            if best.is_none_or(|(_, least)| cost < least) {
                best = Some((part, cost));
            }
        }
        best
    }

    /// In each round a border moves by at most `reach` sites.
    fn relax(&mut self, rounds: usize, reach: usize) {
        // Where each part has its own noise, the best parts are often joined by thin strips.
        let (graph, keeps_bridges) = (self.region.graph, !self.region.evidence.noise_is_known());
        let mut border: Vec<u32> = (0..self.labels.len() as u32).collect();
        let (mut listed, mut queued) = (vec![true; border.len()], vec![false; border.len()]);
        let (mut queue, mut nearby) = (Vec::new(), Vec::new());
        for _ in 0..rounds {
            self.refit();
            let unsettled: Vec<bool> = self.parts.iter().map(|part| part.unsettled).collect();
            border.retain(|&site| {
                // Branches here would be mispredicted about as often as not.
                let own = self.labels[site as usize] as usize;
                let (mut on_border, mut due) = (false, false);
                for &other in graph.neighbours(site as usize) {
                    let part = self.labels[other as usize] as usize;
                    on_border |= part != own;
                    due |= (part != own) & (unsettled[part] | unsettled[own]);
                }
                (listed[site as usize], queued[site as usize]) = (on_border, due);
                if due {
                    queue.push(site);
                }
                on_border
            });
            self.parts.iter_mut().for_each(|part| part.unsettled = false);

            // The fits stay put within a round, so every move gains and the queue runs dry.
            let (mut next, mut moved, mut ring, mut ring_end) = (0, 0, 0, queue.len());
            while let Some(&site) = queue.get(next) {
                if next == ring_end {
                    (ring, ring_end) = (ring + 1, queue.len());
                }
                next += 1;
                queued[site as usize] = false;
                if ring >= reach {
                    continue;
                }
                let own = &self.parts[self.labels[site as usize] as usize];
                let gains = |&(_, cost): &(u32, f64)| {
                    own.size > 1 && cost < self.region.site_cost(&own.fit, site)
                };
                let Some((part, _)) = self.best_offer(site).filter(gains) else { continue };
                if keeps_bridges && graph.is_bridge(&self.labels, site, &mut nearby) {
                    continue;
                }
                self.assign(site, part);
                moved += 1;
                for &other in graph.neighbours(site as usize) {
                    if self.labels[other as usize] == part {
                        continue;
                    }
                    if !std::mem::replace(&mut queued[other as usize], true) {
                        queue.push(other);
                    }
                    if !std::mem::replace(&mut listed[other as usize], true) {
                        border.push(other);
                    }
                }
            }
            queue.clear();
            if moved * 100 <= border.len() {
                break;
            }
        }
    }

    /// Keeps each part's heaviest piece, and gives the others to their neighbours.
    pub fn reconnect(&mut self) {
        let mut piece_of = vec![LOOSE; self.labels.len()];
        let mut heaviest = vec![(LOOSE, f64::NEG_INFINITY); self.parts.len()];
        let (mut piece, mut pieces) = (Vec::new(), 0);
        for (first, &part) in (0..).zip(&self.labels) {
            if piece_of[first as usize] != LOOSE {
                continue;
            }
            piece_of[first as usize] = first;
            piece.push(first);
            self.region.graph.flood(&mut piece, usize::MAX, |_, site| {
                let joins = piece_of[site as usize] == LOOSE && self.labels[site as usize] == part;
                if joins {
                    piece_of[site as usize] = first;
                }
                joins
            });
            let weight: f64 = piece.drain(..).map(|site| self.region.strength(site)).sum();
            if weight > heaviest[part as usize].1 {
                heaviest[part as usize] = (first, weight);
            }
            pieces += 1;
        }
        if pieces > self.parts.len() {
            self.refit();
            let stray = |&site: &u32| {
                piece_of[site as usize] != heaviest[self.labels[site as usize] as usize].0
            };
            let loose: Vec<u32> = (0..self.labels.len() as u32).filter(stray).collect();
            loose.iter().for_each(|&site| self.assign(site, LOOSE));
            self.adopt(loose.clone());
            // A piece with no part within reach is a whole component, and so a part.
            let mut new_parts = HashMap::new();
            for site in loose {
                if self.labels[site as usize] == LOOSE {
                    let part = *new_parts
                        .entry(piece_of[site as usize])
                        .or_insert_with(|| self.add_part());
                    self.assign(site, part);
                }
            }
        }
    }

    /// Gives each loose site to the best part next to it, working inwards.
    pub fn adopt(&mut self, mut queue: Vec<u32>) {
        let mut next = 0;
        let touches_part = |labels: &[u32], site: u32| {
            self.region
                .graph
                .neighbours(site as usize)
                .iter()
                .any(|&other| labels[other as usize] != LOOSE)
        };
        queue.retain(|&site| touches_part(&self.labels, site));
        while let Some(&site) = queue.get(next) {
            next += 1;
            if self.labels[site as usize] == LOOSE
                && let Some((part, _)) = self.best_offer(site)
            {
                self.assign(site, part);
                let neighbours = self.region.graph.neighbours(site as usize).iter();
                queue.extend(neighbours.filter(|&&other| self.labels[other as usize] == LOOSE));
            }
        }
    }
}
