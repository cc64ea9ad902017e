//! The operands that a row is tried with: each in turn goes through all its boundary values.

use planish_arch::*;

pub struct Sample {
    pub size: u8,
    pub operands: Vec<Operand>,
}

pub fn of(machine: &Machine, id: RowId) -> Vec<Sample> {
    let row = machine.row(id);
    let sizes = if row.sizes.is_empty() { &[0] } else { row.sizes };
    let needs_distinct = row
        .roles
        .iter()
        .any(|role| matches!(role, Role::Register(Access::EarlyDef | Access::Temp, _)));
    let mut samples = Vec::new();
    for &size in sizes {
        let choices: Vec<_> = row.roles.iter().map(|role| choices(machine, role, size)).collect();
        // Encodings often depend on whether registers are the same, and on which they are.
        for (first, stride) in [(1, 1), (0, 0), (3, 0), (3, 1)] {
            let pick =
                |(index, all): (usize, &Vec<Operand>)| all[(first + index * stride) % all.len()];
            let usual: Vec<Operand> = choices.iter().enumerate().map(pick).collect();
            samples.push(Sample { size, operands: usual.clone() });
            for (index, &choice) in choices
                .iter()
                .enumerate()
                .flat_map(|(index, all)| all.iter().map(move |each| (index, each)))
            {
                let mut operands = usual.clone();
                operands[index] = choice;
                samples.push(Sample { size, operands });
            }
        }
    }
    // Inline assembly may put an address where the row has a register.
    for (size, usual) in sizes
        .iter()
        .flat_map(|&size| samples.iter().find(|it| it.size == size))
        .map(|it| (it.size, it.operands.clone()))
        .collect::<Vec<_>>()
    {
        let is_open = |&index: &usize| {
            matches!(usual[index], Operand::Register(_)) && (machine.syntax.takes_memory)(id, index)
        };
        for index in (0..usual.len()).filter(is_open) {
            let symbol = Memory::anchored(Anchor::Symbol(0), 4);
            let absolute =
                Memory { base: Base::Zero, index: Some(Register::int(9)), scale: 2, ..symbol };
            for address in [Memory::at(Register::int(13), 8), symbol, absolute] {
                let mut operands = usual.clone();
                operands[index] = address.into();
                samples.push(Sample { size, operands });
            }
        }
    }
    samples.retain(|sample| !needs_distinct || has_distinct_registers(&sample.operands));
    samples
}

fn has_distinct_registers(operands: &[Operand]) -> bool {
    let is_repeat = |(index, operand): (usize, &Operand)| {
        matches!(operand, Operand::Register(_)) && operands[..index].contains(operand)
    };
    !operands.iter().enumerate().any(is_repeat)
}

fn choices(machine: &Machine, role: &Role, size: u8) -> Vec<Operand> {
    match *role {
        Role::Register(_, Constraint::Fixed(register)) => vec![register.into()],
        Role::Register(_, Constraint::Any(class)) => {
            registers(machine, class).map(Operand::from).collect()
        }
        Role::Register(_, Constraint::AnyOrSpill(class)) => {
            let spills =
                [8, 0x100].map(|offset| Memory::at(machine.frame.stack_pointer, offset).into());
            registers(machine, class).map(Operand::from).chain(spills).collect()
        }
        Role::Immediate(accepts) => {
            numbers().filter(|&number| accepts(number, size)).map(Operand::from).collect()
        }
        Role::Condition(count) => (0..count.into()).map(|code: i64| code.into()).collect(),
        Role::Address => addresses(machine).into_iter().map(Operand::from).collect(),
        Role::Symbol => vec![Memory::anchored(Anchor::Symbol(0), 0).into()],
        Role::Routine => vec![Operand::Immediate(1)],
        Role::Label => vec![Label(0).into()],
    }
}

fn registers(machine: &Machine, class: Class) -> impl Iterator<Item = Register> {
    let all = machine.caller_saved.iter().chain(machine.callee_saved.iter());
    all.filter(move |register| register.class() == class)
}

/// Every small number, the neighbours of every power of two, runs of ones, and repeated patterns.
fn numbers() -> impl Iterator<Item = i64> {
    let powers =
        (0..64).flat_map(|bit| [-16, -8, -4, -1, 0, 1].map(|by| (1i64 << bit).wrapping_add(by)));
    let runs = [
        0xff0,
        0xfff000,
        0x7ffff800,
        0x3ffc_0000_0000,
        0x1234_5678,
        0x1234_5678_9abc_def0,
        0x1234_0000_8765,
    ];
    let repeated = [
        0x5555_5555_5555_5555,
        0x6666_6666_6666_6666,
        0x3c3c_3c3c_3c3c_3c3c,
        0x0ff0_0ff0_0ff0_0ff0,
        0x0003_8000_0003_8000,
    ];
    (0..192)
        .chain(powers)
        .chain(runs)
        .chain(repeated)
        .flat_map(|number: i64| [number, number.wrapping_neg()])
}

/// The addresses that a machine's rules and frames can ask for.
fn addresses(machine: &Machine) -> Vec<Memory> {
    let (ints, stack) =
        (Vec::from_iter(registers(machine, Class::Int)), machine.frame.stack_pointer);
    let bases = ints.iter().copied().chain([stack]);
    let mut all: Vec<Memory> =
        bases.flat_map(|base| [0, 8].map(|offset| Memory::at(base, offset))).collect();
    let offsets = numbers()
        .filter_map(|number| i32::try_from(number).ok())
        .filter(|offset| offset.unsigned_abs() < 7 << 28);
    all.extend(offsets.flat_map(|offset| [ints[3], stack].map(|base| Memory::at(base, offset))));

    let (scales, offsets, has_symbols): (&[u8], &[i32], bool) = match machine.name {
        "x86_64" => (&[0, 1, 2, 3], &[0, -128, 128], true),
        "aarch64" => (&[0, 1, 2, 3, 4, 16, 18, 48, 49, 51], &[0], false),
        "powerpc64le" => (&[0], &[0], false),
        _ => (&[], &[], true),
    };
    for (&index, &base) in ints.iter().zip(ints.iter().cycle().skip(3)) {
        for (&scale, &offset) in
            scales.iter().flat_map(|scale| offsets.iter().map(move |offset| (scale, offset)))
        {
            all.push(Memory { index: Some(index), scale, ..Memory::at(base, offset) });
        }
    }
    all.extend(
        [0, -8, 4096]
            .map(|offset| Memory::anchored(Anchor::Symbol(0), offset))
            .iter()
            .filter(|_| has_symbols),
    );
    all
}
