//! Links between separate shells, so that eyes, teeth and armour can join the part they move with.

use petgraph::unionfind::UnionFind;
use rayon::prelude::*;

use crate::Labeling;
use crate::contact::{Contact, Gauge, Hold, Site};
use crate::edges::Side;
use crate::nearest::{Among, Nearest};

/// The most sites of a shell that look for links, besides its open sides.
const MOST_PROBES: usize = 1024;
/// How many of the sites nearest to a probe are considered.
const CANDIDATES: usize = 4;
/// A probe links to the nearest site that it touches, and to those within this factor of it.
const ABOUT_AS_NEAR: f64 = 1.5;
/// A shell can ride on those with this many times its faces. It looks for them apart from the
/// others, since a crowd of riders would hide them.
const CARRIER_FACTOR: usize = 16;

struct Bridger<'a> {
    gauge: &'a Gauge<'a>,
    shells: &'a Labeling,
    shell_sizes: Vec<f64>,
    sites: Vec<Site>,
    nearest: Nearest,
}

/// Links shells wherever they touch in every frame. What that leaves apart is linked where it stays
/// closest, so that all shells are connected.
pub(crate) fn bridge(gauge: &Gauge, shells: &Labeling, open: &[Side]) -> Vec<Contact> {
    let sites = Site::all(shells.labels().len(), open);
    let nearest = Nearest::new(sites.par_iter().map(|&site| gauge.at_rest(site)));
    let shell_sizes = shells.members().par_iter().map(|faces| gauge.size(faces)).collect();
    let mut bridger = Bridger { gauge, shells, shell_sizes, sites, nearest };

    let probes = bridger.probes(shells, |site| site.side.is_some());
    let mut contacts = bridger.touching(&probes);
    let mut linked = UnionFind::new(shells.part_count());
    let join = |linked: &mut UnionFind<u32>, contact: &Contact| {
        let [a, b] = contact.faces.map(|face| shells.labels()[face as usize]);
        linked.union(a, b)
    };
    let mut apart = shells.part_count() - contacts.iter().filter(|c| join(&mut linked, c)).count();
    // As in Borůvka's algorithm, each round joins every group but the largest to another.
    while apart > 1 {
        let groups = shells.merged(&linked.clone().into_labeling());
        for (_, from, to) in bridger.ways_out(&groups) {
            if !linked.equiv(bridger.shell_of(from), bridger.shell_of(to)) {
                let contact = bridger.contact(from, to);
                apart -= usize::from(join(&mut linked, &contact));
                contacts.push(contact);
            }
        }
    }
    contacts
}

impl Bridger<'_> {
    fn shell_of(&self, site: Site) -> u32 {
        self.shells.labels()[site.face as usize]
    }

    fn contact(&self, from: Site, to: Site) -> Contact {
        self.gauge.contact(from, to, self.shell_sizes[self.shell_of(from) as usize])
    }

    /// Makes these the groups that searches know, and returns sites spread over each group, with
    /// all that are `needed`.
    fn probes(&mut self, groups: &Labeling, needed: impl Fn(&Site) -> bool) -> Vec<Site> {
        let group_of = |site: &Site| groups.labels()[site.face as usize];
        self.nearest.regroup(|site| group_of(&self.sites[site as usize]));
        let mut passed = vec![0usize; groups.part_count()];
        let is_probe = |site: &&Site| {
            let group = group_of(site) as usize;
            passed[group] += 1;
            needed(site)
                || passed[group].is_multiple_of(groups.sizes()[group].div_ceil(MOST_PROBES))
        };
        self.sites.iter().filter(is_probe).copied().collect()
    }

    fn touching(&self, probes: &[Site]) -> Vec<Contact> {
        let face_counts = self.shells.sizes();
        let carriers_of =
            |own: usize| face_counts.partition_point(|&faces| faces >= CARRIER_FACTOR * own);
        let mut on_carriers =
            self.nearest.of_groups_below(carriers_of(face_counts[face_counts.len() - 1]) as u32);
        on_carriers.regroup(|site| self.shell_of(self.sites[site as usize]));
        let of_face = |mut contacts: Vec<Contact>, probes: &[Site]| {
            let (middle, shell) = (Site { side: None, ..probes[0] }, self.shell_of(probes[0]));
            let own = face_counts[shell as usize];
            let non_riders = face_counts.partition_point(|&faces| CARRIER_FACTOR * faces > own);
            let among = |shells: usize| Among {
                groups_below: shells as u32,
                except_group: shell,
                ..Among::ALL
            };
            let rides =
                self.push_touching(middle, &on_carriers, among(carriers_of(own)), &mut contacts);
            for &probe in probes.iter().filter(|probe| probe.side.is_some() || !rides) {
                self.push_touching(probe, &self.nearest, among(non_riders), &mut contacts);
            }
            contacts
        };
        let by_face = probes.par_chunk_by(|a, b| a.face == b.face);
        by_face.fold(Vec::new, of_face).collect::<Vec<_>>().concat()
    }

    /// Appends at most one contact for each shell, and says whether there was any.
    fn push_touching(
        &self,
        probe: Site,
        nearest: &Nearest,
        among: Among,
        contacts: &mut Vec<Contact>,
    ) -> bool {
        let (place, first, mut limit) = (self.gauge.at_rest(probe), contacts.len(), f64::INFINITY);
        for site in nearest.around::<CANDIDATES>(place, among) {
            let site = self.sites[site as usize];
            let distance = self.gauge.at_rest(site).distance(place);
            let reaches = |earlier: &Contact| {
                self.shells.labels()[earlier.faces[1] as usize] == self.shell_of(site)
            };
            if distance > limit {
                break;
            } else if contacts[first..].iter().any(reaches) {
                continue;
            }
            let contact = self.contact(probe, site);
            if contact.hold != Hold::Loose {
                contacts.push(contact);
                limit = limit.min(ABOUT_AS_NEAR * distance);
            }
        }
        contacts.len() > first
    }

    /// Sites of all groups but the largest, each with the nearest site of another group and the
    /// furthest apart that the two get; closest first.
    fn ways_out(&mut self, groups: &Labeling) -> Vec<(f64, Site, Site)> {
        let way_out = |bridger: &Self, from: Site| {
            let except_group = Some(groups.labels()[from.face as usize]).filter(|&own| own > 0)?;
            let (place, among) =
                (bridger.gauge.at_rest(from), Among { except_group, ..Among::ALL });
            let to = bridger.sites[bridger.nearest.around::<1>(place, among).next()? as usize];
            Some((bridger.gauge.furthest(from, to), from, to))
        };
        let probes = self.probes(groups, |_| false);
        let mut ways: Vec<_> = probes.par_iter().filter_map(|&from| way_out(self, from)).collect();
        ways.par_sort_by(|a, b| a.0.total_cmp(&b.0));
        ways
    }
}
