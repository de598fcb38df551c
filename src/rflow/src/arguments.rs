//! Matches a call's arguments to a function's parameters, as R does.

use sextant_frontend::rcode::ast::{Argument, Kind, Node};

/// For each parameter, the position of its argument, as R matches them; then those that go to `...`.
pub fn match_names(parameters: &[&str], names: &[Option<&str>]) -> Option<(Vec<Option<usize>>, Vec<usize>)> {
    let dots = parameters.iter().position(|&parameter| parameter == "...");
    let before_dots = dots.unwrap_or(parameters.len());
    let mut taken: Vec<Option<usize>> =
        parameters.iter().map(|&parameter| names.iter().position(|&name| name == Some(parameter))).collect();
    let mut rest = Vec::new();
    let (named, unnamed): (Vec<usize>, Vec<usize>) =
        (0..names.len()).filter(|&at| !taken.contains(&Some(at))).partition(|&at| names[at].is_some());
    for at in named.into_iter().chain(unnamed) {
        let fits = |slot: &usize| taken[*slot].is_none() && parameters[*slot].starts_with(names[at].unwrap_or(""));
        match (0..before_dots).find(fits) {
            Some(slot) => taken[slot] = Some(at),
            None => rest.push(at),
        }
    }
    rest.sort();
    (dots.is_some() || rest.is_empty()).then_some((taken, rest))
}

pub fn is_spread(argument: &Argument) -> bool {
    matches!(argument.value.kind, Kind::Dots | Kind::Piped)
        || argument.value.call().is_some_and(|(name, operands)| {
            // rlang's `!!!`.
            name == "!" && operands.iter().all(|operand| matches!(operand.value.call(), Some(("!", _))))
        })
}

/// The position of the argument for each parameter of a base function.
pub fn positions<const N: usize>(parameters: [&str; N], arguments: &[Argument]) -> Option<[Option<usize>; N]> {
    let names: Vec<_> = arguments.iter().map(|argument| argument.name.as_deref()).collect();
    let (taken, _) = match_names(&parameters, &names).filter(|_| !arguments.iter().any(is_spread))?;
    Some(std::array::from_fn(|slot| taken[slot].filter(|&at| arguments[at].value.kind != Kind::Missing)))
}

pub fn matched<'a, const N: usize>(parameters: [&str; N], arguments: &'a [Argument]) -> Option<[Option<&'a Node>; N]> {
    Some(positions(parameters, arguments)?.map(|at| Some(&arguments[at?].value)))
}

#[cfg(test)]
mod tests {
    use super::match_names;

    #[test]
    fn arguments_match_by_name_then_by_prefix_then_by_position() {
        let matched = match_names(&["x", "weights", "...", "na.rm"], &[None, Some("na"), Some("w"), None]);
        assert_eq!(matched, Some((vec![Some(0), Some(2), None, None], vec![1, 3])));
        assert_eq!(match_names(&["x"], &[None, None]), None);
    }
}
