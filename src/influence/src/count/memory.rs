//! The numbers that a loop finds in memory, as terms.

use super::terms::{LoopScope, Modular, Referent};
use crate::Vocabulary;
use crate::address::Address;
use crate::code::variable_of;
use crate::model::Model;
use crate::trace::{Part, Point, Provenance, Stored, global_name};
use sextant_ir::{Op, Operand, Ty};

impl<'a> LoopScope<'a> {
    pub fn loaded(&mut self, site: Point, pointer: Operand, ty: Ty) -> Option<Modular> {
        let (trace, part) = (self.trace, Part::Bytes(ty.bytes().into()));
        if ty == Ty::Int(32)
            && let Some(term) = self.integer_element(site, pointer)
        {
            return Some(Modular { term, wraps: false });
        }
        // A pointer that may lead to constant text doesn't list it among its targets.
        if ty.bytes() < 4 {
            return None;
        }
        let address = trace.only_address(site.frame, pointer).filter(|address| trace.is_single(address.object))?;
        let (writes, origin) = (trace.reaching(site, address, part), trace.origin(address.object));
        let is_before =
            |write: &Stored| write.site.is_some_and(|at| !trace.frames[at.frame].merged && !self.is_in_loop(at));
        if trace.frames[site.frame].merged || !trace.is_in_view(address.object) || !writes.iter().all(is_before) {
            return None;
        }
        let last = writes.last().filter(|write| write.covers(address.offsets, part)).and_then(|write| write.site);
        let stored = last.filter(|_| writes.len() == 1).and_then(|writer| {
            let Op::Store { value, .. } = trace.body(writer.frame)[writer.inst].op else { return None };
            // Reading a local that nothing has written is undefined.
            let is_sure = trace.always_precedes(writer, site)
                || (matches!(origin, Provenance::Stack(_)) && !trace.may_repeat(writer));
            (is_sure && (self.over == Vocabulary::Inputs || writer.frame == self.frame))
                .then_some((writer.frame, value))
        });
        if let Some(number) = stored.and_then(|(frame, value)| self.number(frame, value)) {
            return Some(number);
        }
        let is_scan = |writer: Point| {
            let call = trace.code.library_call(&trace.body(writer.frame)[writer.inst].op);
            matches!(call, Some((_, Model::Scans { reads: true, .. }, _)))
        };
        let all = trace.writes(address.object);
        let is_named = match self.over {
            Vocabulary::Inputs => {
                let is_sole = |writer| is_scan(writer) && trace.is_only_delivery(writer, address.object);
                last.is_some_and(is_sole) && all.iter().filter(|write| write.site.is_none_or(is_scan)).count() == 1
            }
            // A copy from before the loop may be out of date.
            Vocabulary::Variables => {
                let is_visible = !matches!(origin, Provenance::Stack(own) if own.frame != self.frame);
                is_visible && (self.is_in_loop(site) || all.len() == writes.len())
            }
        };
        let name = self.scalar_name(address, ty).filter(|_| is_named)?;
        Some(Modular { term: self.leaf(&name, Referent::Memory(origin))?, wraps: false })
    }

    /// The variable at an address, if it is one number rather than a struct or an array.
    fn scalar_name(&self, address: Address, ty: Ty) -> Option<String> {
        let name = match self.trace.origin(address.object) {
            Provenance::Stack(site) => {
                let variable = variable_of(self.trace.body(site.frame), site.inst)?;
                let spelled = &variable.source_type.as_ref()?.resolved;
                let is_basic = |word| ["char", "short", "int", "long", "signed", "unsigned", "_Bool"].contains(&word);
                let is_scalar =
                    spelled.split(' ').all(is_basic) || spelled.starts_with("enum ") && !spelled.contains(['[', '*']);
                is_scalar.then(|| variable.name.clone())?
            }
            Provenance::Global(id) => {
                let global = &self.trace.code.program[id];
                (global.initializer.as_ref()?.size == u64::from(ty.bytes())).then(|| global_name(&global.name))?
            }
            _ => return None,
        };
        (address.offsets.exact() == Some(0) && ty != Ty::Ptr).then_some(name)
    }
}
