//! Backward elimination: motions are fitted under blending, and parts that are not missed are dropped.

use meshseg_linalg::add_scaled;
use rayon::prelude::*;

use super::blending::Blender;
use super::hearing::Hearing;
use super::seeds::Seeds;
use super::sites::{ORPHAN, Site, Sites};
use super::{CLEAR_RATIO, Scales, Verdict};
use crate::Evidence;

/// From each ratio that parts must reach: the nodes that each is judged on, and the turns that
/// motions get in a round.
const CARE: [(f64, f64, usize); 3] = [(0.0, 16.0, 1), (5.0, 32.0, 1), (20.0, 32.0, 3)];
/// Weights and motions creep towards each other, so a step is lengthened and keeps some of the last.
const STRIDE: f64 = 1.7;
const MOMENTUM: f64 = 0.5;

/// Parts of sites, with their motions.
pub(super) struct Trial<'a> {
    evidence: &'a Evidence,
    sites: &'a Sites,
    scales: Scales,
    /// Each site's part.
    pub labels: Vec<u32>,
    /// For each part: its motion, that motion's last step, and what blending left there last time.
    pub fits: Vec<Vec<f64>>,
    steps: Vec<Vec<f64>>,
    left: Vec<f64>,
}

impl<'a> Trial<'a> {
    /// Starts with a part for each cluster.
    pub fn new(evidence: &'a Evidence, sites: &'a Sites, seeds: &Seeds, scales: Scales) -> Self {
        let cluster = |site: &Site| seeds.clusters.labels()[site.node as usize];
        let start = |nodes: Vec<u32>| {
            let (count, mut fit) = (nodes.len() as f64, vec![0.0; evidence.fit_len()]);
            let sums = evidence.sums(nodes);
            evidence.fit(&sums, &mut fit);
            (fit, evidence.squares(&sums) / count)
        };
        let (fits, left): (Vec<_>, _) = seeds.clusters.members().into_par_iter().map(start).unzip();
        let (labels, steps) =
            (sites.all.iter().map(cluster).collect(), vec![Vec::new(); fits.len()]);
        Self { evidence, sites, scales, labels, fits, steps, left }
    }

    /// Judges every part, and moves each motion towards what its blends need.
    fn refine(&mut self, hearings: &[Hearing]) -> Vec<Verdict> {
        let evidence = self.evidence;
        let hear = |blender: &mut Blender, hearing: &Hearing| {
            let motions = hearing.motions.iter().map(|&part| part as usize);
            let fits = Vec::from_iter(motions.clone().map(|part| &self.fits[part][..]));
            let around = hearing.misfit_around(&self.left);
            let (verdict, blended) = hearing.judge(blender, &fits, around, self.scales);
            (verdict, hearing.pulls(evidence, blended, self.scales))
        };
        let (verdicts, pulls): (Vec<Verdict>, Vec<Vec<Vec<f64>>>) =
            hearings.par_iter().map_init(|| Blender::new(evidence), hear).unzip();
        let mut pulls_on = vec![Vec::new(); hearings.len()];
        for (hearing, pulls) in hearings.iter().zip(pulls) {
            for (&part, sums) in hearing.motions.iter().zip(pulls).filter(|(_, s)| !s.is_empty()) {
                pulls_on[part as usize].push(sums);
            }
        }
        let each = self.fits.par_iter_mut().zip(&mut self.steps).zip(pulls_on);
        each.with_min_len(4).for_each(|((fit, last), pulls)| {
            let total: f64 = pulls.iter().map(|sums| evidence.total_weight(sums)).sum();
            let (mut sums, mut step) = (vec![0.0; evidence.sums_len()], vec![0.0; fit.len()]);
            pulls.iter().for_each(|pull| add_scaled(&mut sums, pull, 1.0 / total));
            evidence.fit(&sums, &mut step);
            step.truncate(step.len() - 2);
            step.iter_mut().for_each(|value| *value *= STRIDE);
            add_scaled(&mut step, last, MOMENTUM);
            add_scaled(fit, &step, 1.0);
            *last = step;
        });
        self.left = verdicts.iter().map(|verdict| verdict.with).collect();
        verdicts
    }

    /// Drops the `weak` parts in turn, each only if those that stand in for it stay.
    fn drop_some(&mut self, weak: &[usize], hearings: &[Hearing]) {
        let (mut dropped, mut needed) = (vec![false; hearings.len()], vec![false; hearings.len()]);
        for &part in weak {
            let rivals = || hearings[part].motions[1..].iter().map(|&rival| rival as usize);
            if !needed[part] && !rivals().any(|rival| dropped[rival]) {
                dropped[part] = true;
                rivals().for_each(|rival| needed[rival] = true);
            }
        }
        self.remove(&dropped);
        self.sites.follow_nearest(
            self.evidence,
            &self.fits,
            self.scales.noise + self.scales.least,
            &mut self.labels,
        );
        let mut is_empty = vec![true; self.fits.len()];
        self.labels.iter().for_each(|&part| is_empty[part as usize] = false);
        self.remove(&is_empty);
    }

    fn remove(&mut self, gone: &[bool]) {
        let mut numbers = vec![ORPHAN; gone.len()];
        let kept: Vec<usize> = (0..gone.len()).filter(|&part| !gone[part]).collect();
        kept.iter().zip(0..).for_each(|(&part, number)| numbers[part] = number);
        self.labels.iter_mut().for_each(|part| *part = numbers[*part as usize]);
        for lists in [&mut self.fits, &mut self.steps] {
            *lists = kept.iter().map(|&part| std::mem::take(&mut lists[part])).collect();
        }
        self.left = kept.iter().map(|&part| self.left[part]).collect();
    }

    /// Drops parts until each that is left is clear or worth its price.
    pub fn run(&mut self) -> (Vec<Hearing>, Vec<Verdict>) {
        let mut bar = 2.0;
        loop {
            let &(_, probes, turns) = CARE.iter().rfind(|care| bar >= care.0).unwrap_or(&CARE[0]);
            let hearings = Hearing::all(self.sites, &self.labels, self.fits.len(), probes);
            (1..turns).for_each(|_| drop(self.refine(&hearings)));
            let verdicts = self.refine(&hearings);
            let falls = |&part: &usize| {
                let (verdict, hearing) = (verdicts[part], &hearings[part]);
                let is_weak = verdict.ratio() < bar && verdict.worth < 1.0;
                hearing.motions.len() > 1 && (is_weak || hearing.is_too_small())
            };
            let mut weak: Vec<usize> = (0..verdicts.len()).filter(falls).collect();
            if weak.is_empty() && (bar == CLEAR_RATIO || verdicts.iter().all(Verdict::is_clear)) {
                return (hearings, verdicts);
            }
            // Of two parts that stand in for each other, the larger has the surer motion.
            let claim = |part: usize| verdicts[part].ratio().max(1.0) * hearings[part].nodes.sqrt();
            weak.sort_by(|&a, &b| claim(a).total_cmp(&claim(b)));
            self.drop_some(&weak, &hearings);
            // A part's fit is blurred until the bands around it have gone, so the bar waits for that.
            if 5 * weak.len() <= 2 * verdicts.len() {
                bar = CLEAR_RATIO.min(2.0 * bar);
            }
        }
    }
}
