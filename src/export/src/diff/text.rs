//! A diff as text, the same in both fronts.

use super::{Change, Diff, Impact, Side};
use sextant_driver::plain;
use std::fmt;

impl Diff {
    /// A block for each routine that changed, then the notes and the counts.
    pub fn lines(&self) -> Vec<String> {
        let routines: Vec<&[Change]> =
            self.changes.chunk_by(|a, b| (&a.routine, &a.old, &a.new) == (&b.routine, &b.old, &b.new)).collect();
        let mut lines = Vec::new();
        for changes in &routines {
            let Change { old, new, .. } = &changes[0];
            if old == new {
                lines.extend(new.iter().map(|signature| format!("  {signature}")));
            } else {
                lines.extend(old.iter().map(|signature| format!("- {signature}")));
                lines.extend(new.iter().map(|signature| format!("+ {signature}")));
            }
            lines.extend(changes.iter().map(|change| format!("    {}: {}", change.impact, change.message)));
            lines.push(String::new());
        }
        lines.extend(self.notes.iter().map(|note| format!("note: {note}")));
        let counts = [Impact::Breaking, Impact::Unsure, Impact::Compatible]
            .map(|impact| format!("{} {impact}", routines.iter().filter(|it| it[0].impact == impact).count()));
        lines.push(format!("{} -> {}: {}, {} unchanged", self.old, self.new, counts.join(", "), self.unchanged));
        lines.iter().map(|line| plain(line)).collect()
    }
}

impl fmt::Display for Impact {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Breaking => "breaking",
            Self::Unsure => "unsure",
            Self::Compatible => "compatible",
            Self::None => "none",
        })
    }
}

impl fmt::Display for Side {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.package)?;
        self.version.iter().try_for_each(|version| write!(out, " {version}"))
    }
}
