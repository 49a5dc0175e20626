//! The system calls that a confined program may not make.

use std::collections::BTreeMap;

use nix::libc;
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule, sock_filter,
};

use super::Group;

/// io_uring makes sockets past this filter, the keyrings hold the user's secrets, and the rest reach past mounts.
const REFUSED_CALLS: [libc::c_long; 12] = [
    libc::SYS_io_uring_setup,
    libc::SYS_add_key,
    libc::SYS_keyctl,
    libc::SYS_request_key,
    libc::SYS_bpf,
    libc::SYS_fsopen,
    libc::SYS_fspick,
    libc::SYS_mount_setattr,
    libc::SYS_move_mount,
    libc::SYS_open_by_handle_at,
    libc::SYS_open_tree,
    OPEN_TREE_ATTR,
];

/// It came with Linux 6.15, and has this number on every architecture.
const OPEN_TREE_ATTR: libc::c_long = 467;

/// The families of sockets that a network namespace holds in. `AF_VSOCK` is one that it does not.
const SOCKET_FAMILIES: [libc::c_int; 4] = [libc::AF_UNIX, libc::AF_INET, libc::AF_INET6, libc::AF_NETLINK];

/// On x86-64 every call has a second number, with this bit set, and `ioctl` a third.
const X32: i64 = 0x4000_0000;
const X32_IOCTL: i64 = X32 | 514;

/// The numbers that the filtered calls have for one kind of program.
struct Numbers {
    refused: [i64; REFUSED_CALLS.len()],
    socket: i64,
    ioctl: i64,
    kill: i64,
}

/// Those of a 32-bit x86 program, in the same order.
const I386: Numbers = Numbers {
    refused: [425, 286, 288, 287, 357, 430, 433, 442, 429, 342, 428, 467],
    socket: 359,
    ioctl: 54,
    kill: 37,
};
/// It makes a socket too, with arguments that a filter cannot see, if its first argument is 1.
const I386_SOCKETCALL: i64 = 102;
const AUDIT_ARCH_I386: u32 = 0x4000_0003;

type Rules = BTreeMap<i64, Vec<SeccompRule>>;

#[allow(clippy::useless_conversion, reason = "the C types differ between targets")]
pub(super) fn system_call_filter(group: Group) -> Result<BpfProgram, BackendError> {
    let [socket, ioctl, kill] = [libc::SYS_socket, libc::SYS_ioctl, libc::SYS_kill].map(i64::from);
    let mut rules =
        rules_for(&Numbers { refused: REFUSED_CALLS.map(i64::from), socket, ioctl, kill }, group)?;
    if !cfg!(target_arch = "x86_64") {
        return compiled(rules);
    }
    let twins: Vec<i64> = rules.keys().map(|call| call | X32).chain([X32_IOCTL]).collect();
    rules.extend(twins.into_iter().map(|call| (call, Vec::new())));
    let mut rules_32 = rules_for(&I386, group)?;
    rules_32.insert(I386_SOCKETCALL, vec![SeccompRule::new(vec![argument(0, SeccompCmpOp::Eq, 1)?])?]);
    Ok(for_both_widths(compiled(rules)?, &compiled(rules_32)?))
}

#[allow(clippy::unnecessary_cast, reason = "the C types differ between targets")]
fn rules_for(numbers: &Numbers, group: Group) -> Result<Rules, BackendError> {
    let mut rules: Rules = numbers.refused.map(|call| (call, Vec::new())).into();
    let other_family = SOCKET_FAMILIES.iter().map(|family| argument(0, SeccompCmpOp::Ne, *family as u64));
    rules.insert(numbers.socket, vec![SeccompRule::new(other_family.collect::<Result<_, _>>()?)?]);
    // These type into the terminal, for the user's shell to run.
    let typing = [libc::TIOCSTI as u64, libc::TIOCLINUX as u64];
    let typing =
        typing.iter().map(|request| SeccompRule::new(vec![argument(1, SeccompCmpOp::Eq, *request)?]));
    rules.insert(numbers.ioctl, typing.collect::<Result<_, _>>()?);
    if group == Group::Terminal {
        rules.insert(numbers.kill, vec![SeccompRule::new(vec![argument(0, SeccompCmpOp::Eq, 0)?])?]);
    }
    Ok(rules)
}

fn argument(index: u8, test: SeccompCmpOp, value: u64) -> Result<SeccompCondition, BackendError> {
    SeccompCondition::new(index, SeccompCmpArgLen::Dword, test, value)
}

fn compiled(rules: Rules) -> Result<BpfProgram, BackendError> {
    let refusal = SeccompAction::Errno(libc::EPERM as u32);
    SeccompFilter::new(rules, SeccompAction::Allow, refusal, std::env::consts::ARCH.try_into()?)?.try_into()
}

/// A compiled filter starts with three instructions that kill a program of any other architecture.
///
/// For a 32-bit program this jumps past `native`, to a filter that has the same start for that architecture.
fn for_both_widths(native: BpfProgram, narrow: &[sock_filter]) -> BpfProgram {
    let [load_architecture, is_native, rest @ ..] = narrow else { return native };
    let is_narrow = sock_filter { k: AUDIT_ARCH_I386, ..is_native.clone() };
    let jump =
        sock_filter { code: (libc::BPF_JMP | libc::BPF_JA) as u16, jt: 0, jf: 0, k: native.len() as u32 };
    let dispatch = [load_architecture.clone(), sock_filter { jt: 0, jf: 1, ..is_narrow.clone() }, jump];
    [&dispatch, native.as_slice(), &[is_narrow], rest].concat()
}
