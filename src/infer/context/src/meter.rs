//! Counting steps. They stand in for seconds, so that results are reproducible.

use sextant_shape::Algebra;

#[derive(Clone, Default)]
pub struct Meter {
    instructions: usize,
    /// How many steps there may be before precision is given up.
    allowed: usize,
    is_running: bool,
}

impl Meter {
    /// Operations on conditions are cheaper than instructions.
    pub const WORK_A_STEP: usize = 4;

    pub fn tick(&mut self) {
        self.instructions += 1;
    }

    pub fn steps(&self, algebra: &Algebra) -> usize {
        self.instructions + algebra.conds.work() / Self::WORK_A_STEP
    }

    pub fn allow(&mut self, steps: usize) {
        self.allowed = steps;
    }

    pub fn set_running(&mut self, is_running: bool) {
        self.is_running = is_running;
    }

    /// Whether the current call has spent its allowance, and should finish with less precision.
    pub fn is_pressed(&self, algebra: &Algebra) -> bool {
        self.is_running && self.steps(algebra) > self.allowed
    }
}
