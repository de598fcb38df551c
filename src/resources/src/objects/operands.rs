//! The operands of one expression, which each compiler evaluates in an order of its own.

use super::calls::Calls;
use crate::flow::Code;
use itertools::Itertools;
use sextant_ir::{InstId, OrderMark};
use sextant_library::Risk;

/// The marks of each group that an instruction lies in: where each operand starts, and where the last one ends.
fn groups_around<'a>(code: &'a Code, inst: InstId) -> impl Iterator<Item = Vec<&'a OrderMark>> {
    let marks = &code.body.order_marks;
    let started =
        marks.iter().filter(|mark| mark.operand == Some(0) && mark.before <= inst.0).map(|it| it.group).collect_vec();
    let ends = marks
        .iter()
        .filter(move |mark| mark.operand.is_none() && inst.0 < mark.before && started.contains(&mark.group));
    let groups = ends.map(|end| {
        marks.iter().filter(|mark| mark.group == end.group).sorted_by_key(|it| it.operand.unwrap_or(u32::MAX))
    });
    // A pass may have copied or moved a part of the expression.
    let is_intact = |group: &Vec<&OrderMark>| {
        group.windows(2).all(|it| it[0].operand != it[1].operand && it[0].before <= it[1].before)
    };
    groups.map(Vec::from_iter).filter(is_intact)
}

pub fn is_operand(code: &Code, inst: InstId) -> bool {
    groups_around(code, inst).next().is_some()
}

fn operand_of(group: &[&OrderMark], inst: InstId) -> Option<usize> {
    group.windows(2).position(|pair| (pair[0].before..pair[1].before).contains(&inst.0))
}

pub fn are_siblings(code: &Code, one: InstId, other: InstId) -> bool {
    let differ =
        |group: Vec<&OrderMark>| operand_of(&group, one).zip(operand_of(&group, other)).is_some_and(|it| it.0 != it.1);
    groups_around(code, one).any(differ)
}

/// The calls that clang puts before an instruction and another compiler may put after it, each with the step that uses
/// the operands.
pub fn earlier_collectors(calls: &Calls, inst: InstId) -> Vec<(InstId, InstId)> {
    let code = calls.code;
    let in_group = |group: Vec<&OrderMark>| {
        let end = group.last()?;
        let parent = *code.steps[end.block.index()].iter().find(|step| step.0 >= end.before)?;
        // C++ evaluates the object of a member first, and the operands of most operators in a fixed order.
        let callee = code.callee(parent).map(|callee| &code.world.program[callee]);
        let is_member = callee.is_some_and(|it| it.params.first().is_some_and(|it| it.name.as_deref() == Some("this")));
        let earlier = (group[usize::from(is_member)].before..group[operand_of(&group, inst)?].before).map(InstId);
        let line = |inst: InstId| code.body[inst].place.map_or(0, |place| place.line);
        let collectors = earlier
            .filter(|&call| line(call) + 1 >= line(parent))
            .filter(|&call| calls.collects(call) != Risk::Never && code.may_return_after(call));
        Some((parent, collectors.max_by_key(|&call| calls.collects(call))?))
    };
    groups_around(code, inst).filter_map(in_group).collect()
}
