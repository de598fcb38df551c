//! How the claims fared against the calls that the package's own examples or tests made.

use crate::text::plain;
use serde::{Deserialize, Serialize};
use sextant_check::counted;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Observed {
    pub scripts: usize,
    pub failed: Vec<ScriptFailure>,
    /// The native calls that returned, in the scripts that R survived.
    pub calls: usize,
    /// Those that gave a result. The next three count among them.
    pub routines: usize,
    pub typed: usize,
    pub sized: usize,
    pub wrong: usize,
    pub misfits: Vec<WrongClaim>,
}

/// Why some of a script's calls weren't made, or weren't looked at.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ScriptFailure {
    pub script: String,
    pub reason: String,
}

/// A result that fits none of its routine's alternatives.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WrongClaim {
    pub routine: String,
    pub script: String,
    pub reason: String,
}

impl Observed {
    /// What went amiss, and then a line with the figures.
    pub fn lines(&self, package: &str) -> Vec<String> {
        let failed = self.failed.iter().map(|it| format!("not run in full: {}: {}", it.script, it.reason));
        let misfit = |it: &WrongClaim| format!("wrong claim about `{}`, in {}: {}", it.routine, it.script, it.reason);
        let (scripts, calls) = (counted(self.scripts, "script"), counted(self.calls, "native call"));
        let mut figures = format!("{package}: {scripts} made {calls}");
        if self.routines > 0 {
            let [typed, sized] = [self.typed, self.sized].map(|count| 100.0 * count as f64 / self.routines as f64);
            let (routines, wrong) = (counted(self.routines, "routine"), self.wrong);
            figures += &format!("; of {routines} with a result, typed {typed:.1}%, sized {sized:.1}%, wrong {wrong}");
        }
        failed.chain(self.misfits.iter().map(misfit)).chain([figures]).map(|line| plain(&line)).collect()
    }
}
