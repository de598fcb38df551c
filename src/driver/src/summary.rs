//! Counts of routines by status, and the causes of unknowns by rank.

use crate::text::unknown_place;
use crate::{RoutineReport, RoutineStatus};
use itertools::Itertools;
use serde::Serialize;
use sextant_check::counted;
use sextant_shape::Cause;
use std::collections::BTreeMap;
use std::fmt;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Tally {
    pub analysed: usize,
    pub partial: usize,
    pub failed: usize,
    /// Those that touch the most routines first.
    pub causes: Vec<CauseCount>,
}

#[derive(Clone, Debug, Serialize)]
pub struct CauseCount {
    pub cause: Cause,
    pub reason: String,
    /// Whether it is the analysis's own gap, rather than a fact about the code.
    pub gap: bool,
    pub routines: usize,
    /// The first routine that it touches, and where.
    pub example: String,
    pub place: Option<String>,
}

impl Tally {
    pub fn of<'a>(routines: impl IntoIterator<Item = &'a RoutineReport>) -> Self {
        let mut summary = Self::default();
        let mut causes = BTreeMap::new();
        for routine in routines {
            *match routine.status {
                RoutineStatus::Analysed => &mut summary.analysed,
                RoutineStatus::Partial => &mut summary.partial,
                RoutineStatus::Failed => &mut summary.failed,
            } += 1;
            for unknown in routine.unknowns().into_iter().unique_by(|unknown| (unknown.cause, &unknown.reason)) {
                let count = causes.entry((unknown.cause, &unknown.reason)).or_insert_with(|| CauseCount {
                    cause: unknown.cause,
                    reason: unknown.reason.clone(),
                    gap: unknown.cause.is_gap(),
                    routines: 0,
                    example: routine.name.clone(),
                    place: unknown_place(unknown),
                });
                count.routines += 1;
            }
        }
        summary.causes = causes.into_values().sorted_by_key(|count| std::cmp::Reverse(count.routines)).collect();
        summary
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { analysed, partial, failed, .. } = self;
        let routines = counted(analysed + partial + failed, "routine");
        write!(out, "{routines}: {analysed} analysed, {partial} partial, {failed} failed")
    }
}
