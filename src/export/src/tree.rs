//! A type as a tree, for the page and for R's `plot()`.

use crate::shapes::{element_name, is_sized, listed_strings};
use serde::Serialize;
use sextant_shape::{LengthGroup, RCode, Shape, Word, identifier, quoted};

/// One value, or a choice between its branches.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Row {
    /// How its parent reaches it, such as `$name` or `attr "levels"`.
    pub label: String,
    /// Its type, or the argument that it is.
    pub head: String,
    /// Its length or its extents.
    pub sizes: Vec<Size>,
    /// Its class, names and such.
    pub facts: Vec<String>,
    pub when: Option<String>,
    /// Why some of it isn't known.
    pub unknown: Option<String>,
    pub depth: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Size {
    pub text: String,
    /// In degrees. Sizes that share it are equal. An unknown size and the length 1 have none.
    pub hue: Option<f64>,
}

#[derive(Clone, Debug, askama::Template)]
#[template(path = "branch.html")]
pub struct Branch {
    pub row: Row,
    pub branches: Vec<Branch>,
}

/// Gives each distinct size of one routine its hue.
pub struct Colours<'a> {
    groups: &'a [LengthGroup],
    seen: Vec<Option<RCode>>,
}

impl<'a> Colours<'a> {
    pub fn new(groups: &'a [LengthGroup]) -> Self {
        Self { groups, seen: vec![Some(RCode::Whole(1))] }
    }

    /// The next type counts its own `.n1`, `.n2`, ..., which are not those seen so far.
    pub fn start_afresh(&mut self) {
        self.seen.iter_mut().for_each(|seen| drop(seen.take_if(|size| size.parts().any(RCode::is_number))));
    }

    fn size(&mut self, code: Option<&RCode>) -> Size {
        let Some(code) = code else { return Size { text: "?".into(), hue: None } };
        let member = self.groups.iter().flat_map(|group| &group.members).find(|member| member.size == *code);
        let key = member.map_or(code, |member| &member.equals);
        let colour = self.seen.iter().position(|seen| seen.as_ref() == Some(key)).unwrap_or_else(|| {
            self.seen.push(Some(key.clone()));
            self.seen.len() - 1
        });
        // Turning by about the golden angle keeps the first ones far apart.
        let hue = colour.checked_sub(1).map(|turns| ((2500 + 1373 * turns) % 3600) as f64 / 10.0);
        Size { text: code.to_string(), hue }
    }
}

impl Branch {
    /// The rows of a type's tree from the top, each before those of its branches.
    pub fn rows_of(shapes: &[Shape], groups: &[LengthGroup]) -> Vec<Row> {
        let (mut rows, mut pending) = (Vec::new(), vec![Self::of(String::new(), shapes, 0, &mut Colours::new(groups))]);
        while let Some(Self { row, branches }) = pending.pop() {
            rows.push(row);
            pending.extend(branches.into_iter().rev());
        }
        rows
    }

    pub(crate) fn of(label: String, shapes: &[Shape], depth: usize, colours: &mut Colours) -> Self {
        if let [only] = shapes {
            return Self::single(label, only, depth, colours);
        }
        let branches = shapes.iter().map(|shape| Self::single(String::new(), shape, depth + 1, colours)).collect();
        let head = if shapes.is_empty() { "never" } else { "one of" }.into();
        Self { row: Row { label, head, depth, ..Row::default() }, branches }
    }

    /// A shape's own row, without what lies inside it.
    pub(crate) fn top(shape: &Shape, colours: &mut Colours) -> Row {
        let head = match (&shape.is, shape.ty, &shape.type_of) {
            (Some(object), ..) => object.to_string(),
            (_, Some(ty), _) => ty.name().into(),
            (.., Some(object)) => format!("typeof({object})"),
            _ => if shape.s4 { "object" } else { "unknown" }.into(),
        };
        let sizes = match (&shape.is, &shape.dim, &shape.length) {
            (Some(object), ..) => vec![colours.size(Some(&Word::Length.of([object.clone()])))],
            (_, Some(dim), _) => dim.iter().map(|extent| colours.size(extent.as_ref())).collect(),
            _ if shape.elements.is_some() => Vec::new(),
            (.., length) if is_sized(shape).unwrap_or(length.is_some()) => vec![colours.size(length.as_ref())],
            _ => Vec::new(),
        };
        let unknown = shape.unknown.as_ref().map(sextant_driver::unknown_text);
        Row {
            head,
            sizes,
            facts: facts(shape),
            when: shape.when.as_ref().map(RCode::to_string),
            unknown,
            ..Row::default()
        }
    }

    fn single(label: String, shape: &Shape, depth: usize, colours: &mut Colours) -> Self {
        let row = Row { label, depth, ..Self::top(shape, colours) };
        let mut branches = Vec::new();
        for (position, element) in shape.elements.iter().flatten().enumerate() {
            let name = element_name(shape, position);
            let label = name.map_or_else(|| format!("[[{}]]", position + 1), |name| format!("${}", identifier(name)));
            branches.push(Self::of(label, element, depth + 1, colours));
        }
        if let (None, Some(each)) = (&shape.elements, &shape.each) {
            branches.push(Self::of("[[i]]".into(), each, depth + 1, colours));
        }
        for (name, value) in &shape.attributes {
            let label = if shape.s4 { format!("@{}", identifier(name)) } else { format!("attr {}", quoted(name)) };
            branches.push(Self::of(label, value, depth + 1, colours));
        }
        Self { row, branches }
    }
}

fn facts(shape: &Shape) -> Vec<String> {
    let listed =
        |what: &str, texts: &Option<Vec<Option<String>>>| Some(format!("{what}{}", listed_strings(texts.as_ref()?)));
    let names = listed("names ", &shape.names).filter(|_| shape.elements.is_none());
    let mut facts: Vec<String> =
        [listed("class ", &shape.class), names, listed("", &shape.strings)].into_iter().flatten().collect();
    for (copies, verb) in shape.copies.iter().map(|it| (it, "")).chain(shape.may_copy.iter().map(|it| (it, "perhaps ")))
    {
        let except =
            if copies.except.is_empty() { String::new() } else { format!(" except {}", copies.except.join("/")) };
        facts.push(format!("{verb}attributes({}){except}", copies.from));
    }
    for (number, bounds) in &shape.bounds {
        let least = bounds.min.as_ref().filter(|min| **min != RCode::Whole(0)).map(|min| format!("{number} >= {min}"));
        facts.extend(least.into_iter().chain(bounds.max.as_ref().map(|max| format!("{number} <= {max}"))));
    }
    let pointer = shape
        .pointer
        .iter()
        .flat_map(|it| [("to", &it.c_type), ("from", &it.allocator), ("freed with", &it.deallocator)]);
    facts.extend(pointer.filter_map(|(what, value)| Some(format!("{what} {}", value.as_ref()?))));
    facts
}
