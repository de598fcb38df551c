//! The operators and functions that a report's expressions may use.

/// How tightly an expression binds, loosest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Precedence {
    Choice,
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Special,
    Power,
    Brackets,
    Atom,
}

macro_rules! words {
    ($($precedence:ident: $($variant:ident $spelling:literal),*;)*) => {
        /// As in R, operators and brackets are functions too.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Word { $($($variant,)*)* }

        impl Word {
            pub fn spelling(self) -> &'static str {
                match self { $($(Word::$variant => $spelling,)*)* }
            }

            /// Whether it is called by name, as an operator isn't.
            pub fn is_function(self) -> bool {
                self.precedence() == Precedence::Atom
            }

            pub(super) fn spelt(spelling: &str) -> Option<Word> {
                match spelling { $($($spelling => Some(Word::$variant),)*)* _ => None }
            }

            pub(crate) fn precedence(self) -> Precedence {
                match self { $($(Word::$variant)|* => Precedence::$precedence,)* }
            }
        }
    };
}

words! {
    Choice: If "if";
    Or: Or "||", EachOr "|";
    And: And "&&", EachAnd "&";
    Not: Not "!";
    Comparison: Equal "==", Unequal "!=", Less "<", AtMost "<=", Greater ">", AtLeast ">=";
    Sum: Plus "+", Minus "-";
    Product: Times "*", Over "/";
    Special: Quotient "%/%", Modulo "%%", In "%in%";
    Power: Power "^";
    Brackets: Group "(", Index "[[";
    Atom: Attr "attr", Dim "dim", Names "names", TypeOf "typeof", Length "length", Lengths "lengths", Rows "NROW",
        Columns "NCOL", Nrow "nrow", Ncol "ncol", Nchar "nchar", AsInteger "as.integer", AsDouble "as.double",
        AsLogical "as.logical", AsCharacter "as.character", Min "min", Max "max", Abs "abs", Prod "prod", Sum "sum",
        Trunc "trunc", Floor "floor", Ceiling "ceiling", Sqrt "sqrt", Combine "c", All "all", IsTrue "isTRUE",
        IsFalse "isFALSE", IsNa "is.na", IsFinite "is.finite", IsNull "is.null", IsMatrix "is.matrix",
        IsArray "is.array", IsFactor "is.factor", IsObject "is.object", IsS4 "isS4", Inherits "inherits",
        Identical "identical", StartsWith "startsWith";
}
