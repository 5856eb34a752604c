//! Moving borders to where the parts' motions put them, and keeping parts connected.

use super::partition::{LOOSE, Partition};

impl Partition<'_> {
    /// Moves borders and refits, for at most `rounds` rounds, and leaves every part connected.
    pub fn settle(&mut self, rounds: usize) {
        self.relax(rounds);
        self.reconnect();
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
            let cost = self.region.site_cost(&self.parts[part as usize], site);
            if best.is_none_or(|(_, least)| cost < least) {
                best = Some((part, cost));
            }
        }
        best
    }

    fn relax(&mut self, rounds: usize) {
        let graph = self.region.graph;
        let mut border: Vec<u32> = (0..self.labels.len() as u32).collect();
        let (mut listed, mut queued) = (vec![true; border.len()], vec![false; border.len()]);
        let mut queue = Vec::new();
        for _ in 0..rounds {
            self.refit();
            border.retain(|&site| {
                let own = self.labels[site as usize];
                let around = graph
                    .neighbours(site as usize)
                    .iter()
                    .map(|&other| self.labels[other as usize]);
                let mut foreign = around.filter(|&part| part != own).peekable();
                listed[site as usize] = foreign.peek().is_some();
                if foreign.any(|part| {
                    self.parts[part as usize].unsettled | self.parts[own as usize].unsettled
                }) {
                    queued[site as usize] = true;
                    queue.push(site);
                }
                listed[site as usize]
            });
            self.parts.iter_mut().for_each(|part| part.unsettled = false);

            // The fits stay put within a round, so every move gains and the queue runs dry.
            let (mut next, mut moved) = (0, 0);
            while let Some(&site) = queue.get(next) {
                next += 1;
                queued[site as usize] = false;
                let own = &self.parts[self.labels[site as usize] as usize];
                let gains = |&(_, cost): &(u32, f64)| {
                    own.size > 1 && cost < self.region.site_cost(own, site)
                };
                let Some((part, _)) = self.best_offer(site).filter(gains) else { continue };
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
    fn reconnect(&mut self) {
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
            let weight: f64 = piece.drain(..).map(|site| self.region.weight(site)).sum();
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
            self.adopt(loose);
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
