//! Reads and writes. An object keeps a list of the writes to it, and a read joins those that can reach it.

use super::{InputSet, Point, Provenance, Sensitivity, Taint, Tracer};
use crate::address::{Address, AllocationId, Offsets};
use rustc_hash::FxHashSet;

/// Further writes to an object are merged, and lose their sites.
const WRITES_KEPT_APART: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    Bytes(i64),
    /// From the address to the object's end.
    Onward,
    /// An R object's type and length.
    Header,
    Attributes,
    Whole,
}

impl Part {
    pub(super) fn extent(self, offsets: Offsets) -> (Offsets, i64) {
        match self {
            Part::Bytes(size) => (offsets, size),
            Part::Onward => (offsets.indexed(1, true), 1),
            _ => (Offsets::ANY, 1),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Stored {
    pub site: Option<Point>,
    pub offsets: Offsets,
    pub part: Part,
    /// The pointer leads to no other object.
    pub is_sure: bool,
    pub value: Taint,
    /// What decides whether it happens.
    control: InputSet,
    serial: u32,
}

impl Stored {
    fn touches(&self, offsets: Offsets, part: Part) -> bool {
        match (self.part, part) {
            (Part::Whole, _) | (_, Part::Whole) => true,
            (Part::Header | Part::Attributes, _) | (_, Part::Header | Part::Attributes) => self.part == part,
            _ => {
                let (written, read) = (self.part.extent(self.offsets), part.extent(offsets));
                written.0.overlaps(written.1, read.0, read.1)
            }
        }
    }

    pub fn covers(&self, offsets: Offsets, part: Part) -> bool {
        self.is_sure && offsets.exact().is_some() && (self.offsets, self.part) == (offsets, part)
    }
}

impl Tracer<'_> {
    pub(super) fn load(&mut self, site: Point, pointer: Taint, part: Part) -> Taint {
        let (mut inputs, mut targets) = (pointer.inputs, Vec::new());
        for &address in self.address_sets.members(pointer.targets).iter() {
            let read = self.read(site, address, part);
            inputs = self.input_sets.union(inputs, read.inputs);
            targets.push(read.targets);
        }
        Taint { inputs, targets: self.address_sets.union_of(targets) }
    }

    fn read(&mut self, site: Point, address: Address, part: Part) -> Taint {
        let index = address.object.0 as usize;
        let mut value = Taint::default();
        let last = self.last_assignment(site, address, part);
        if last.is_none() {
            value = self.first_contents(address, part);
            value = self.join(value, self.objects[index].held);
        }
        value = self.join(value, self.objects[index].unseen.into());
        self.steps += 1 + self.objects[index].writes.len();
        for position in 0..self.objects[index].writes.len() {
            let write = self.objects[index].writes[position];
            if write.touches(address.offsets, part) && !self.is_overwritten(&write, last) {
                value = self.join(value, write.value);
                if write.site != last || last.is_none() {
                    let control = write.site.and_then(|writer| self.control_between(writer, site, address.object));
                    value = self.join(value, control.unwrap_or(write.control).into());
                }
            }
        }
        value
    }

    /// The last plain store that surely replaces these bytes before the read.
    pub fn last_assignment(&self, site: Point, address: Address, part: Part) -> Option<Point> {
        if self.frames[site.frame].merged || !self.is_single(address.object) {
            return None;
        }
        let writes = self.writes(address.object).iter().rev().filter(|write| write.covers(address.offsets, part));
        let is_store = |writer: Point| matches!(self.body(writer.frame)[writer.inst].op, sextant_ir::Op::Store { .. });
        writes.filter_map(|write| write.site).find(|&writer| is_store(writer) && self.always_precedes(writer, site))
    }

    fn is_overwritten(&self, write: &Stored, last: Option<Point>) -> bool {
        write.site.zip(last).is_some_and(|(writer, last)| {
            writer != last && !self.frames[writer.frame].merged && !self.always_precedes(last, writer)
        })
    }

    pub fn writes(&self, object: AllocationId) -> &[Stored] {
        &self.objects[object.0 as usize].writes
    }

    /// The writes that a load instruction may see, oldest first.
    pub fn reaching(&self, site: Point, address: Address, part: Part) -> Vec<Stored> {
        let horizon = self.horizons.get(&site).copied().unwrap_or(u32::MAX);
        let last = self.last_assignment(site, address, part);
        let writes = self.writes(address.object).iter().filter(|write| write.serial < horizon);
        let is_seen = |write: &Stored| write.touches(address.offsets, part) && !self.is_overwritten(write, last);
        writes.copied().filter(is_seen).collect()
    }

    pub(super) fn store(&mut self, site: Point, pointer: Taint, part: Part, value: Taint) {
        let value = self.join(value, pointer.inputs.into());
        let addresses = self.address_sets.members(pointer.targets);
        for &address in addresses.iter() {
            self.write(site, address, part, value, addresses.len() == 1);
        }
    }

    pub(super) fn write(&mut self, site: Point, address: Address, part: Part, value: Taint, is_sure: bool) {
        if !self.is_writable(address.object) {
            return;
        }
        let part = if self.origin(address.object) == Provenance::Pool { Part::Whole } else { part };
        let control = match self.origin(address.object) {
            // What a new object starts with doesn't depend on whether it is made.
            Provenance::Heap(made) | Provenance::Returned(made) if made == site => InputSet::default(),
            Provenance::Stack(own) if own.frame == site.frame => self.local_control(site),
            _ => self.control(site),
        };
        let (index, offsets) = (address.object.0 as usize, address.offsets);
        let writes = &mut self.objects[index].writes;
        self.steps += 1 + writes.len();
        if offsets.exact().is_none() {
            // The site's pointer has grown since it wrote to one place.
            writes.iter_mut().filter(|old| old.site == Some(site)).for_each(|old| old.is_sure = false);
        }
        let is_sure = is_sure && offsets.exact().is_some();
        let find = |site| writes.iter().position(|old| (old.site, old.offsets, old.part) == (site, offsets, part));
        let has_room =
            !self.frames[site.frame].merged && self.detail != Sensitivity::Pooled && writes.len() < WRITES_KEPT_APART;
        let known = find(Some(site)).or_else(|| if has_room { None } else { find(None) });
        let position = known.unwrap_or_else(|| {
            let (site, value, control) = (has_room.then_some(site), Taint::default(), InputSet::default());
            self.write_count += 1;
            self.has_grown = true;
            let (writes, serial) = (&mut self.objects[index].writes, self.write_count - 1);
            writes.push(Stored { site, offsets, part, is_sure, value, control, serial });
            writes.len() - 1
        });
        let old = self.objects[index].writes[position];
        let (value, control) = (self.grow(old.value, value), self.grow(old.control.into(), control.into()).inputs);
        self.has_grown |= old.is_sure && !is_sure;
        self.objects[index].writes[position] = Stored { value, control, is_sure: old.is_sure && is_sure, ..old };
    }

    /// The inputs in all that these values reach, with the addresses of the objects passed on the way.
    pub(super) fn reach(&mut self, site: Point, values: &[Taint]) -> Taint {
        let (mut inputs, mut pending) = (InputSet::default(), Vec::new());
        for value in values {
            inputs = self.input_sets.union(inputs, value.inputs);
            pending.extend_from_slice(&self.address_sets.members(value.targets));
        }
        if pending.is_empty() {
            return inputs.into();
        }
        let (mut seen, mut reached) = (FxHashSet::default(), Vec::new());
        while let Some(address) = pending.pop() {
            if seen.insert(address.object) {
                let contents = self.read(site, Address { offsets: Offsets::ANY, ..address }, Part::Whole);
                inputs = self.input_sets.union(inputs, contents.inputs);
                pending.extend_from_slice(&self.address_sets.members(contents.targets));
                reached.push(Address { offsets: Offsets::ANY, ..address });
            }
        }
        Taint { inputs, targets: self.address_sets.of(reached) }
    }
}
