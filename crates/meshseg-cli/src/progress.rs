use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use indicatif::{ProgressBar, ProgressStyle};
use meshseg::{Monitor, Progress};

use crate::interrupt;
use crate::show::Output;

const STEPS_PER_CHAIN: u64 = 200;

/// Shows the chains' progress on a terminal, and passes an interrupt on to them.
pub struct Bar {
    bar: ProgressBar,
    steps: Vec<AtomicU64>,
}

impl Bar {
    pub fn new(job: &'static str, chains: usize, output: &Output) -> Self {
        let bar = if output.verbose {
            ProgressBar::hidden()
        } else {
            ProgressBar::new(STEPS_PER_CHAIN * chains as u64)
        };
        if let Ok(style) = ProgressStyle::with_template(
            "{prefix} {bar:32.cyan/dim} {percent:>3}%  {elapsed}  {msg}",
        ) {
            bar.set_style(style.progress_chars("━╸─"));
        }
        Self { bar: bar.with_prefix(job), steps: (0..chains).map(|_| AtomicU64::new(0)).collect() }
    }
}

impl Monitor for Bar {
    fn progress(&self, Progress { chain, done, parts }: Progress) {
        let step = (done * STEPS_PER_CHAIN as f64) as u64;
        let before = self.steps[chain].fetch_max(step, Relaxed);
        if step > before {
            self.bar.set_message(format!("{parts} parts"));
            self.bar.inc(step - before);
        }
    }

    fn should_stop(&self) -> bool {
        interrupt::is_requested()
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
