//! Takes away every right that the mounts rely on the program not having.

use std::collections::BTreeMap;
use std::io;
use std::os::fd::{AsFd, BorrowedFd};

use landlock::{
    ABI, Access, AccessFs, BitFlags, LandlockStatus, PathBeneath, Ruleset, RulesetAttr, RulesetCreatedAttr,
};
use nix::libc;
use rustix::fs::{CWD, FileType, OFlags};
use rustix::thread::{CapabilitiesSecureBits, CapabilitySet, CapabilitySets};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

use super::mounts::DRAFTS;
use super::{Group, locate};
use crate::sandbox::error::During;
use crate::sandbox::layout::{Layout, Shows};
use crate::sandbox::{Enforcement, SandboxError};

const NEWEST: ABI = ABI::V9;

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

pub(super) fn restrict(layout: &Layout, group: Group) -> Result<Enforcement, SandboxError> {
    drop_capabilities().during("drop capabilities")?;
    let status = apply_landlock(layout).during("apply Landlock")?;
    let landlock = match status {
        // The first version refuses every move from one folder to another.
        LandlockStatus::Available { effective_abi, .. } if effective_abi >= ABI::V2 => effective_abi as u32,
        _ => return Err(SandboxError::NoLandlock),
    };
    let filter =
        system_call_filter(group).map_err(io::Error::other).during("build the system call filter")?;
    seccompiler::apply_filter(&filter).map_err(io::Error::other).during("filter system calls")?;
    Ok(Enforcement { landlock })
}

/// Root would get them back from `exec`, but for the secure bits.
fn drop_capabilities() -> rustix::io::Result<()> {
    rustix::thread::set_no_new_privs(true)?;
    rustix::thread::set_capabilities_secure_bits(
        CapabilitiesSecureBits::NO_ROOT | CapabilitiesSecureBits::NO_ROOT_LOCKED,
    )?;
    let none = CapabilitySet::empty();
    rustix::thread::set_capabilities(
        None,
        CapabilitySets { effective: none, permitted: none, inheritable: none },
    )
}

/// A second wall for writes, and the only one for other runs' processes, for sockets and for inherited descriptors.
fn apply_landlock(layout: &Layout) -> io::Result<LandlockStatus> {
    // With no rule for it, only the program's own sockets can be connected to.
    let everything = AccessFs::from_all(NEWEST) & !AccessFs::ResolveUnix;
    let reading = AccessFs::from_read(NEWEST);
    let devices = AccessFs::WriteFile | AccessFs::Truncate | AccessFs::IoctlDev;
    let is_writable =
        |shows: &Shows| matches!(shows, Shows::Writable | Shows::Scratch | Shows::DraftFolder(_));
    let writable = layout.mounts.iter().filter(|mount| is_writable(&mount.shows));
    let fixed = [("/", reading), ("/dev", devices), ("/dev/shm", everything), (DRAFTS, everything)];

    let handled = Ruleset::default().handle_access(AccessFs::from_all(NEWEST));
    let mut ruleset = handled.and_then(Ruleset::create).map_err(io::Error::other)?;
    for (path, rights) in writable.map(|mount| (mount.path.as_str(), everything)).chain(fixed) {
        // What has gone is not mounted. For a file, the rights that only suit a folder are left out.
        if let Ok(place) = locate(CWD, path) {
            ruleset = ruleset.add_rule(PathBeneath::new(place, rights)).map_err(io::Error::other)?;
        }
    }
    for stream in [io::stdin().as_fd(), io::stdout().as_fd(), io::stderr().as_fd()] {
        if let Some(rights) = rights_of_stream(stream) {
            ruleset = ruleset.add_rule(PathBeneath::new(stream, rights)).map_err(io::Error::other)?;
        }
    }
    Ok(ruleset.restrict_self().map_err(io::Error::other)?.landlock)
}

/// `/dev/stdout` opens the caller's file anew, which may be done in the way that it is open already.
fn rights_of_stream(stream: BorrowedFd<'_>) -> Option<BitFlags<AccessFs>> {
    let status = rustix::fs::fstat(stream).ok()?;
    let kind = FileType::from_raw_mode(status.st_mode);
    if !matches!(kind, FileType::RegularFile | FileType::CharacterDevice) || status.st_nlink == 0 {
        return None;
    }
    let writing = AccessFs::WriteFile | AccessFs::Truncate;
    Some(match rustix::fs::fcntl_getfl(stream).ok()? & OFlags::RWMODE {
        OFlags::WRONLY => writing,
        OFlags::RDWR => writing | AccessFs::ReadFile | AccessFs::IoctlDev,
        _ => AccessFs::ReadFile.into(),
    })
}

#[allow(clippy::useless_conversion, clippy::unnecessary_cast, reason = "the C types differ between targets")]
fn system_call_filter(group: Group) -> Result<BpfProgram, BackendError> {
    let argument = |index, test, value| SeccompCondition::new(index, SeccompCmpArgLen::Dword, test, value);
    let mut rules: BTreeMap<i64, Vec<SeccompRule>> =
        REFUSED_CALLS.map(|call| (call.into(), Vec::new())).into();

    let other_family = SOCKET_FAMILIES.iter().map(|family| argument(0, SeccompCmpOp::Ne, *family as u64));
    rules.insert(libc::SYS_socket.into(), vec![SeccompRule::new(other_family.collect::<Result<_, _>>()?)?]);
    // These type into the terminal, for the user's shell to run.
    let typing = [libc::TIOCSTI as u64, libc::TIOCLINUX as u64];
    let typing =
        typing.iter().map(|request| SeccompRule::new(vec![argument(1, SeccompCmpOp::Eq, *request)?]));
    rules.insert(libc::SYS_ioctl.into(), typing.collect::<Result<_, _>>()?);
    if group == Group::Terminal {
        rules.insert(libc::SYS_kill.into(), vec![SeccompRule::new(vec![argument(0, SeccompCmpOp::Eq, 0)?])?]);
    }
    if cfg!(target_arch = "x86_64") {
        let twins: Vec<i64> = rules.keys().map(|call| call | X32).chain([X32_IOCTL]).collect();
        rules.extend(twins.into_iter().map(|call| (call, Vec::new())));
    }

    let refusal = SeccompAction::Errno(libc::EPERM as u32);
    SeccompFilter::new(rules, SeccompAction::Allow, refusal, std::env::consts::ARCH.try_into()?)?.try_into()
}
