//! A digest of all that a routine's contract depends on, so that an edit elsewhere need not infer it again.
//!
//! It covers a graph: the functions and globals that the routine may reach, and what loading left in those globals.
//! Each node is digested without the numbers of the others, since an edit anywhere shifts those.

use rustc_hash::FxHashMap;
use sextant_context::prelude::*;
use sextant_ir::{FunctionId, GlobalId, Operand};
use sextant_library::Operation;
use sextant_slice::{Entry, Writers};
use sextant_state::Identity;
use std::fmt::Debug;
use std::io::Write;
use std::sync::{Arc, OnceLock};

pub type Fingerprint = [u8; blake3::OUT_LEN];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum NodeId {
    Function(FunctionId),
    Global(GlobalId),
    Object(ObjectId),
}

struct DigestedNode {
    digest: blake3::Hash,
    /// What it mentions, in the order in which it first does.
    edges: Vec<NodeId>,
}

pub(crate) struct Fingerprints {
    loaded: Arc<Context>,
    /// Of what is the same for all routines.
    common: OnceLock<blake3::Hash>,
    /// Those of the functions, the globals and the objects.
    nodes: [Vec<OnceLock<DigestedNode>>; 3],
}

impl Fingerprints {
    pub fn new(loaded: Arc<Context>) -> Self {
        let program = &loaded.code.program;
        let counts = [program.functions.len(), program.globals.len(), loaded.identities.count() as usize];
        let nodes = counts.map(|count| (0..count).map(|_| OnceLock::new()).collect());
        Fingerprints { loaded, common: OnceLock::new(), nodes }
    }

    pub fn of(&self, Entry { name, function, interface, arity }: &Entry) -> Fingerprint {
        let mut bytes = format!("{name:?} {interface:?} {arity:?} {}", self.common()).into_bytes();
        let mut reached = Numbering::default();
        reached.number(NodeId::Function(*function));
        let mut next = 0;
        while let Some(&id) = reached.order.get(next) {
            let node = self.node(id);
            bytes.extend(node.digest.as_bytes());
            node.edges.iter().for_each(|&edge| bytes.extend(reached.number(edge).to_le_bytes()));
            next += 1;
        }
        blake3::hash(&bytes).into()
    }

    fn common(&self) -> &blake3::Hash {
        self.common.get_or_init(|| {
            let loaded = &self.loaded;
            // A run goes on from these numbers, and they have a bearing on its steps.
            let global =
                |origin| if let Origin::Global(id) = origin { Ok(&loaded.code.program[id].name) } else { Err(origin) };
            let objects: Vec<_> =
                (0..loaded.identities.count()).map(|id| global(loaded.origin(ObjectId(id)))).collect();
            let Writers { callbacks, finalizers, .. } = &*loaded.writers;
            let facts =
                (loaded.code.about_the_whole(), callbacks, finalizers, loaded.algebra.terms.operators(), objects);
            blake3::hash(format!("{facts:?}").as_bytes())
        })
    }

    fn node(&self, id: NodeId) -> &DigestedNode {
        let slot = match id {
            NodeId::Function(function) => &self.nodes[0][function.index()],
            NodeId::Global(global) => &self.nodes[1][global.index()],
            NodeId::Object(object) => &self.nodes[2][object.0 as usize],
        };
        slot.get_or_init(|| {
            let mut writer = NodeWriter { graph: self, bytes: Vec::new(), mentioned: Numbering::default() };
            match id {
                NodeId::Function(function) => writer.function(function),
                NodeId::Global(global) => writer.global(global),
                NodeId::Object(object) => writer.object(object),
            }
            DigestedNode { digest: blake3::hash(&writer.bytes), edges: writer.mentioned.order }
        })
    }
}

#[derive(Default)]
struct Numbering {
    order: Vec<NodeId>,
    numbers: FxHashMap<NodeId, u32>,
}

impl Numbering {
    fn number(&mut self, id: NodeId) -> u32 {
        *self.numbers.entry(id).or_insert_with(|| {
            self.order.push(id);
            self.order.len() as u32 - 1
        })
    }

    fn renumber(&mut self, operand: &mut Operand) {
        match operand {
            Operand::Function(function) => function.0 = self.number(NodeId::Function(*function)),
            Operand::Global(global, _) => global.0 = self.number(NodeId::Global(*global)),
            _ => {}
        }
    }
}

struct NodeWriter<'a> {
    graph: &'a Fingerprints,
    bytes: Vec<u8>,
    mentioned: Numbering,
}

impl NodeWriter<'_> {
    fn write(&mut self, fact: impl Debug) {
        write!(self.bytes, "{fact:?};").expect("a vector takes any bytes");
    }

    fn write_code(&mut self, code: &impl serde::Serialize) {
        self.bytes.extend(postcard::to_stdvec(code).expect("every sequence has a known length"));
    }

    fn mention(&mut self, id: NodeId) {
        let number = self.mentioned.number(id);
        self.write(number);
    }

    fn function(&mut self, id: FunctionId) {
        let (loaded, code) = (&self.graph.loaded, &self.graph.loaded.code);
        let mut function = code.program[id].clone();
        function.for_each_operand_mut(|operand| self.mentioned.renumber(operand));
        function.wraps = function.wraps.map(|wrapped| FunctionId(self.mentioned.number(NodeId::Function(wrapped))));
        self.write_code(&function);
        self.write(code.model(id));
        // What an indirect call may do depends on functions that this one doesn't mention.
        for summary in [&code.summaries[id.index()], code.summary_with_errors(id)] {
            self.write((&summary.params, summary.wild, summary.calls_out));
        }
        if code.library.operation(id) == Operation::GetCallable {
            let mut offered: Vec<_> = loaded.registry.callables().iter().collect();
            offered.sort_by_key(|((package, name), _)| (package.as_str(), name.as_str()));
            for (name, callable) in offered {
                self.write(name);
                self.value(callable);
            }
        }
    }

    fn global(&mut self, id: GlobalId) {
        let loaded = &self.graph.loaded;
        let mut global = loaded.code.program[id].clone();
        global.for_each_operand_mut(|operand| self.mentioned.renumber(operand));
        self.write_code(&global);
        let Writers { changing, volatile, cached, addressed, below, callbacks: _, finalizers: _ } = &*loaded.writers;
        self.write(([changing, volatile, cached, addressed].map(|flags| flags[id.index()]), below[id.index()]));
        if let Some((lookup, names)) = cached[id.index()].then(|| loaded.code.cached_lookup(id)).flatten() {
            for mut operand in names.iter().copied().chain([Operand::Function(lookup)]) {
                self.mentioned.renumber(&mut operand);
                self.write(operand);
            }
        }
        loaded.identities.find(Origin::Global(id)).into_iter().for_each(|object| self.mention(NodeId::Object(object)));
    }

    fn object(&mut self, id: ObjectId) {
        let loaded = &self.graph.loaded;
        let Identity { origin, site, many, is_summary, initial, original, why } = loaded.identity(id);
        match *origin {
            Origin::Constant(constant) => self.write(constant),
            Origin::Global(global) => self.mention(NodeId::Global(global)),
            _ => {
                self.write(origin);
                self.site(*site);
            }
        }
        self.write((many, is_summary));
        original.iter().for_each(|&original| self.mention(NodeId::Object(original)));
        why.iter().for_each(|&why| self.why(why));
        for contents in [initial.as_ref(), loaded.state.heap.get(id)] {
            self.write(contents.is_some());
            contents.into_iter().for_each(|contents| self.contents(contents));
        }
    }

    fn contents(&mut self, object: &Object) {
        let Object { kind, length, attributes, other_attributes, cells, referenced, instance } = object;
        let names: Vec<_> = attributes.iter().map(|entry| entry.0).collect();
        let places: Vec<_> = cells.known.iter().map(|cell| (cell.offset, cell.ty)).collect();
        self.write((referenced, instance, names, places, cells.spoiled.map(|spoiled| spoiled.0)));
        cells.spoiled.into_iter().for_each(|(_, why)| self.why(why));
        let values = [kind, length, other_attributes].into_iter().chain(attributes.iter().map(|entry| &entry.1));
        values.chain(cells.values()).for_each(|value| self.value(value));
    }

    fn value(&mut self, value: &Value) {
        self.write(std::mem::discriminant(value));
        for (guard, leaf) in value.cases() {
            self.write((guard, std::mem::discriminant(&leaf)));
            leaf.object().into_iter().for_each(|object| self.mention(NodeId::Object(object)));
            match leaf {
                Leaf::Number(term) | Leaf::Pointer(_, term) => self.term(term),
                Leaf::Function(function) => self.mention(NodeId::Function(function)),
                Leaf::Initializer(global) => self.mention(NodeId::Global(global)),
                Leaf::Unknown(why) => self.why(why),
                Leaf::Inside(_) | Leaf::Header { .. } | Leaf::Entry(..) => self.write(leaf),
            }
        }
    }

    fn term(&mut self, term: Term) {
        let terms = &self.graph.loaded.algebra.terms;
        let atoms: Vec<_> = terms.atoms(&[term]).into_iter().map(|atom| terms.op(atom)).collect();
        self.write((terms.constant(term), atoms));
    }

    fn why(&mut self, why: Why) {
        let reason = self.graph.loaded.reason(why);
        self.write((reason.cause, reason.sentence()));
        self.site(reason.site);
    }

    /// Reports may quote the function that it is in, but what that calls makes no difference.
    fn site(&mut self, site: Site) {
        self.write((self.graph.node(NodeId::Function(site.function)).digest, site.inst, site.ordinal));
    }
}
