//! The models that users give for other libraries.

use crate::facts::{Facts, plain};
use crate::{Description, Effects, Facets, Memory, Operation, Yields, built_in, names};
use serde::{Deserialize, Serialize};
use sextant_shape::{Name, Type};

const MAX_POSITION: usize = 32;

/// A user's promise about a function that has no body in the program. Arguments count from 1.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct UserModel {
    /// It behaves as this function of the R API does.
    like: Option<String>,
    no_return: bool,
    returns_argument: Option<usize>,
    /// It returns a new R object with this `typeof()`.
    returns_type: Option<String>,
    /// The new object's length is this integer argument.
    length_argument: Option<usize>,
    /// It may change what these arguments reach, and nothing else.
    modifies: Vec<usize>,
    /// It calls the functions that these arguments are.
    calls: Vec<usize>,
    /// All of these that it has.
    effects: Option<Vec<UserEffect>>,
    /// It returns new memory, which this function releases.
    released_by: Option<String>,
    /// It releases its first argument.
    releases: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum UserEffect {
    Allocates,
    Raises,
    Evaluates,
    Draws,
}

#[derive(Debug, thiserror::Error)]
#[error("the model of {function} is wrong: {problem}")]
pub struct BadModel {
    pub function: String,
    pub problem: String,
}

impl UserModel {
    pub(crate) fn facts(&self) -> Result<Facts, String> {
        if let Some(other) = &self.like {
            if *self != (Self { like: self.like.clone(), ..Self::default() }) {
                return Err("`like` can't be combined with other keys".into());
            }
            let found = names::symbols(other).find_map(|symbol| built_in(&symbol));
            return found.ok_or_else(|| format!("`{other}` isn't a function of R's API or of the C library"));
        }
        let lists = self.modifies.iter().chain(&self.calls);
        let mut positions = lists.chain(&self.returns_argument).chain(&self.length_argument);
        if let Some(position) = positions.find(|position| !(1..=MAX_POSITION).contains(*position)) {
            return Err(format!("arguments count from 1 to {MAX_POSITION}, so there is no argument {position}"));
        }
        let result = self.result()?;
        let yields = if result == Description::Argument(0) { Yields::First } else { Yields::Any };
        let from_zero = |positions: &[usize]| positions.iter().map(|position| position - 1).collect::<Vec<_>>();
        let mut facts = plain(Operation::Described(result), yields)
            .writing(&from_zero(&self.modifies), Facets::ALL)
            .deeply()
            .calling(&from_zero(&self.calls))
            .with(self.listed_effects());
        facts.uses_objects = true;
        facts.memory = match (&self.released_by, self.releases) {
            (Some(_), true) => return Err("it has both `released-by` and `releases`".into()),
            (Some(releaser), _) => Some(Memory::Until(Name::from(names::spoken_name(releaser)).as_str())),
            (None, releases) => releases.then_some(Memory::Frees),
        };
        Ok(facts)
    }

    fn result(&self) -> Result<Description, String> {
        match (&self.returns_type, self.returns_argument) {
            (Some(_), Some(_)) => Err("it has both `returns-type` and `returns-argument`".into()),
            (Some(name), None) => match Type::named(name) {
                Some(ty) => Ok(Description::New(ty, self.length_argument.map(|position| position - 1))),
                None => Err(format!("`{name}` isn't a name that typeof() gives")),
            },
            _ if self.length_argument.is_some() => Err("`length-argument` needs `returns-type`".into()),
            (None, Some(position)) => Ok(Description::Argument(position - 1)),
            (None, None) => Ok(Description::Unknown),
        }
    }

    fn listed_effects(&self) -> Effects {
        let flag = |effect: &UserEffect| match effect {
            UserEffect::Allocates => Effects::ALLOCATES,
            UserEffect::Raises => Effects::RAISES,
            UserEffect::Evaluates => Effects::EVALUATES | Effects::ALLOCATES | Effects::RAISES,
            UserEffect::Draws => Effects::DRAWS,
        };
        let listed = self.effects.as_ref().map_or(Effects::UNLISTED, |effects| effects.iter().map(flag).collect());
        if self.no_return { listed | Effects::STOPS | Effects::RAISES } else { listed }
    }
}
