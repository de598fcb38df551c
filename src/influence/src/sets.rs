//! Interned sets, so that values are cheap to copy, compare and join.

use rustc_hash::FxHashMap;
use std::hash::Hash;
use std::marker::PhantomData;
use std::rc::Rc;

/// A set holds one member for each key.
pub trait Member: Copy + Eq + Hash {
    fn key(self) -> u32;

    /// Joins two members with one key.
    fn join(self, _other: Self) -> Self {
        self
    }
}

/// The default is the empty set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interned<T>(u32, PhantomData<T>);

impl<T> Default for Interned<T> {
    fn default() -> Self {
        Interned(0, PhantomData)
    }
}

impl<T> Interned<T> {
    pub fn is_empty(&self) -> bool {
        self.0 == 0
    }
}

pub struct Sets<T> {
    members: Vec<Rc<[T]>>,
    ids: FxHashMap<Rc<[T]>, u32>,
    unions: FxHashMap<(u32, u32), u32>,
    /// How many members have been handled, as a measure of time and memory.
    pub work: usize,
    /// The size of the largest set.
    pub largest: usize,
}

impl<T: Member> Default for Sets<T> {
    fn default() -> Self {
        let empty: Rc<[T]> = Rc::new([]);
        let ids = FxHashMap::from_iter([(empty.clone(), 0)]);
        Sets { members: vec![empty], ids, unions: FxHashMap::default(), work: 0, largest: 0 }
    }
}

impl<T: Member> Sets<T> {
    pub fn members(&self, set: Interned<T>) -> Rc<[T]> {
        self.members[set.0 as usize].clone()
    }

    pub fn of(&mut self, mut members: Vec<T>) -> Interned<T> {
        self.work += members.len();
        members.sort_by_key(|member| member.key());
        members.dedup_by(|later, kept| {
            let is_same = later.key() == kept.key();
            if is_same {
                *kept = kept.join(*later);
            }
            is_same
        });
        self.largest = self.largest.max(members.len());
        let id = self.ids.get(&members[..]).copied().unwrap_or_else(|| {
            let (id, members) = (self.members.len() as u32, Rc::<[T]>::from(members));
            self.members.push(members.clone());
            self.ids.insert(members, id);
            id
        });
        Interned(id, PhantomData)
    }

    /// It interns none of the steps on the way.
    pub fn union_of(&mut self, mut sets: Vec<Interned<T>>) -> Interned<T> {
        sets.retain(|set| !set.is_empty());
        sets.sort_unstable_by_key(|set| set.0);
        sets.dedup();
        match sets[..] {
            [] => Interned::default(),
            [only] => only,
            [first, second] => self.union(first, second),
            _ => self.of(sets.iter().flat_map(|set| self.members[set.0 as usize].iter().copied()).collect()),
        }
    }

    pub fn union(&mut self, old: Interned<T>, new: Interned<T>) -> Interned<T> {
        if old == new || new.is_empty() {
            return old;
        }
        if old.is_empty() {
            return new;
        }
        if let Some(&id) = self.unions.get(&(old.0, new.0)) {
            return Interned(id, PhantomData);
        }
        let union = self.of([&self.members(old)[..], &self.members(new)].concat());
        self.unions.insert((old.0, new.0), union.0);
        union
    }
}
