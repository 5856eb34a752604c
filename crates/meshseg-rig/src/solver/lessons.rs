//! The poses that weights are learnt from: first some that differ most, then any that fit badly.

use rayon::prelude::*;

use super::Solver;
use crate::animate::{Played, overall};
use crate::problem::Problem;
use crate::stage::{Lesson, Stage};

const FIRST_LESSONS: usize = 16;
const MOST_LESSONS: usize = 512;
/// The most numbers that the nodes' records may hold at once.
const RECORD_BUDGET: usize = 60_000_000;
/// A largest error this many times the RMS, and at least this percentage, is that of a small region
/// that has been left behind.
pub(super) const LEFT_BEHIND: (f64, f64) = (25.0, 0.2);

fn lesson<'a>(problem: &Problem<'a>, pose: usize) -> Lesson<'a> {
    let frame = problem.frames.poses[pose];
    Lesson { pose, frame, normals: problem.normals(&frame) }
}

fn most_lessons(problem: &Problem) -> usize {
    (RECORD_BUDGET / (6 * problem.levels[0].len())).clamp(FIRST_LESSONS + 8, MOST_LESSONS)
}

/// The first lessons, and for each pose the one that it is most like.
pub(super) fn first<'a>(problem: &Problem<'a>) -> (Vec<Lesson<'a>>, Vec<usize>) {
    let wanted = match problem.settings.count.max_error() {
        Some(_) => 2 * FIRST_LESSONS,
        // With no motion to solve, a lesson costs little.
        None if problem.is_motion_kept() => MOST_LESSONS,
        None if problem.given.is_some() => FIRST_LESSONS,
        None if problem.settings.is_baked() => 2 * FIRST_LESSONS,
        None => match problem.settings.count {
            crate::BoneCount::Exactly(bones) => bones.clamp(FIRST_LESSONS, 2 * FIRST_LESSONS),
            _ => FIRST_LESSONS,
        },
    };
    let (chosen, like) = problem.frames.varied(wanted.min(most_lessons(problem)));
    (chosen.into_par_iter().map(|pose| lesson(problem, pose)).collect(), like)
}

impl Solver<'_> {
    /// Takes up the poses that fit far worse than any that was learnt from, and says if there were any.
    pub(super) fn learn_missed_poses(&mut self, played: &[Played]) -> bool {
        let learnt = self.lessons.iter().map(|lesson| played[lesson.pose].max).fold(1e-3, f64::max);
        let bar = match self.problem.settings.count.max_error() {
            Some(max) => max.max(learnt),
            _ => (LEFT_BEHIND.0 * overall(played).0)
                .max(LEFT_BEHIND.1)
                .clamp(1.2 * learnt, 2.0 * learnt),
        };
        // Frames in a row are much alike.
        let is_peak = |pose: usize| {
            played[pose.saturating_sub(1)..].iter().take(3).all(|near| near.max <= played[pose].max)
        };
        let mut missed = Vec::from_iter(
            (0..played.len()).filter(|&pose| played[pose].max > bar && is_peak(pose)),
        );
        missed.sort_by(|&a, &b| played[b].max.total_cmp(&played[a].max));
        missed.truncate(self.lessons.len().min(most_lessons(self.problem) - self.lessons.len()));
        if missed.is_empty() {
            return false;
        }
        for pose in missed {
            self.like[pose] = self.lessons.len();
            self.lessons.push(lesson(self.problem, pose));
            self.draft.poses.push(played[pose].maps.clone());
        }
        let (masses, prices) = (std::mem::take(&mut self.stage.masses), self.stage.prices);
        self.stage = Stage::new(self.problem, self.stage.level, &self.lessons);
        (self.stage.masses, self.stage.prices) = (masses, prices);
        self.draft.hold_rigid_pieces(&self.stage);
        self.draft.measure(&self.stage);
        self.draft.halt();
        true
    }
}
