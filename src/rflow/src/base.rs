//! Which of base R's functions are known, and the model that each call goes to. Each evaluates all its arguments.

use crate::arguments::positions;
use crate::evaluate::Evaluator;
use crate::operators::BINARY;
use crate::predicates::type_predicate;
use crate::types::Types;
use crate::value::{Id, Meaning};
use crate::vectors::atomic_mode;
use rustc_hash::FxHashSet;
use sextant_frontend::rcode::ast::{Argument, Kind, Node};
use sextant_shape::Type;
use std::sync::LazyLock;

enum Role {
    Inspects,
    Makes,
    /// Nothing is known of its result, but it evaluates its arguments where those are written.
    Evaluates,
}

fn role(name: &str) -> Option<Role> {
    Some(match name {
        "NCOL" | "NROW" | "dim" | "is.array" | "is.data.frame" | "is.factor" | "is.matrix" | "is.na" | "is.object"
        | "isFALSE" | "isS4" | "isTRUE" | "length" | "mode" | "ncol" | "nrow" | "storage.mode" | "typeof" => {
            Role::Inspects
        }
        "attr" | "round" | "trunc" | "!" | "abs" | "all" | "as.list" | "as.matrix" | "as.vector" | "c" | "ceiling"
        | "enc2native" | "enc2utf8" | "exp" | "floor" | "force" | "invisible" | "list" | "log" | "matrix" | "max"
        | "min" | "new.env" | "paste" | "paste0" | "path.expand" | "rep" | "rep.int" | "rep_len" | "seq_along"
        | "seq_len" | "sqrt" | "t" | "unname" | "vector" => Role::Makes,
        "any" | "array" | "as.data.frame" | "cat" | "cbind" | "data.frame" | "do.call" | "drop" | "factor"
        | "lapply" | "mapply" | "rbind" | "sapply" | "setNames" | "structure" | "sum" | "suppressMessages"
        | "suppressWarnings" | "try" | "tryCatch" | "unlist" | "vapply" => Role::Evaluates,
        _ => return None,
    })
}

/// More of base R's own, after which variables are often named, or which are its syntax.
const COMMON: &str = "( { <- <<- if for while repeat break next return function switch && || $ @ :: ::: [ [[ [<- [[<- $<- @<- ~ \
                      attr<- class<- dim<- dimnames<- names<- storage.mode<- attributes call class col colnames cut date \
                      diag diff dimnames file format inherits labels levels match match.arg mean message missing names \
                      on.exit order range rank rev row rownames scale seq sign sort split stop stopifnot table unique warning which \
                      anyDuplicated anyNA aperm append apply basename bitwAnd casefold chol choose colMeans colSums \
                      crossprod cummax cummin cumprod cumsum deparse det dirname dQuote duplicated file.exists file.path \
                      findInterval getOption gettext gettextf grep grepl gsub ifelse intersect is.element is.finite \
                      is.infinite is.nan is.ordered is.unsorted lengths log10 log2 lower.tri make.names match.call nchar \
                      nlevels normalizePath nzchar pmatch pmax pmin prod rowMeans rowSums sample sample.int seq.int \
                      setdiff solve sprintf sQuote strsplit substr substring tabulate tcrossprod tolower toupper \
                      unclass union upper.tri which.max which.min %*% as.factor as.name as.symbol xor";

pub fn is_standard(name: &str) -> bool {
    matches!(role(name), Some(Role::Makes | Role::Evaluates))
}

fn is_modelled(name: &str) -> bool {
    matches!(role(name), Some(Role::Inspects | Role::Makes))
        || BINARY.contains(&name)
        || atomic_mode(name.strip_prefix("as.").unwrap_or(name)).is_some()
        || type_predicate(name).is_some()
}

/// Whether base R is known to have a function of this name.
pub fn is_known(name: &str) -> bool {
    static NAMES: LazyLock<FxHashSet<&str>> = LazyLock::new(|| COMMON.split_whitespace().collect());
    NAMES.contains(name) || is_standard(name) || is_modelled(name)
}

/// The type of what a function returns whatever it is given, barring methods.
pub fn result_type(name: &str) -> Option<Type> {
    Some(match name {
        "findInterval" | "match" | "nchar" | "nlevels" | "pmatch" | "tabulate" | "which" => Type::Integer,
        "dnorm" | "pnorm" | "qnorm" | "rexp" | "rnorm" | "runif" | "sd" | "var" => Type::Double,
        "basename" | "file.path" | "normalizePath" | "sprintf" | "tolower" | "toupper" => Type::Character,
        "any" | "anyNA" | "is.finite" | "nzchar" => Type::Logical,
        _ => return None,
    })
}

impl<'a> Evaluator<'a, '_> {
    /// `None`, with nothing evaluated, if the function isn't modelled.
    pub fn base_call(&mut self, node: &'a Node, name: &'a str, arguments: &'a [Argument]) -> Option<Id> {
        let is_index = matches!(name, "[" | "[[") && arguments.len() == 2;
        // data.table evaluates an index among its columns.
        let is_index = is_index
            && arguments[1].value.children().all(|part| matches!(part.kind, Kind::Integer(_) | Kind::Double(_)));
        positions(["..."], arguments).filter(|_| is_index || is_modelled(name))?;
        let ids = self.evaluate_in_turn(arguments);
        let value = match (name, &ids[..]) {
            ("force" | "invisible", &[id]) => return Some(id),
            ("!", &[id]) => return Some(self.negated(node, id)),
            ("all", _) if ids.iter().all(|&id| self.is_flag(id)) && arguments.iter().all(|it| it.name.is_none()) => {
                return Some(self.connect(node, true, ids.into()));
            }
            ("-", &[id]) => {
                let zero = self.literal(Type::Integer, Some(0));
                let zero = self.make(node, zero);
                Some(self.binary(node, name, zero, id))
            }
            ("attr", &[object, which]) if self.string_in(which) == Some("dim") && self.index.is_none() => {
                self.inspect(node, "dim", object)
            }
            (_, &[object, index]) if is_index => Some(self.element(name == "[[", object, index)),
            (_, &[left, right]) if BINARY.contains(&name) && arguments.iter().all(|it| it.name.is_none()) => {
                Some(self.binary(node, name, left, right))
            }
            (_, &[id]) => self.inspect(node, name, id).or_else(|| self.made(name, arguments, &ids)),
            _ => self.made(name, arguments, &ids),
        };
        if let Some(value) = value {
            return Some(self.make(node, value));
        }
        let is_numerical = matches!(name, "all" | "max" | "min" | "abs" | "round" | "floor" | "ceiling" | "trunc");
        ids.iter().for_each(|&id| self.heap.expose(id, if is_numerical { Types::REAL } else { Types::NONE }));
        Some(self.heap.unknown())
    }

    fn is_flag(&self, id: Id) -> bool {
        let value = self.heap.get(id);
        self.heap.is_scalar(&value) && value.types.within(Type::Logical) && value.is_plain
    }

    pub fn string_in(&self, id: Id) -> Option<&'a str> {
        match self.heap.get(id).meaning {
            Meaning::Strings(ref strings) if strings.len() == 1 => Some(strings[0]),
            _ => None,
        }
    }
}
