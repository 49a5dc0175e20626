//! Takes away every right that the mounts rely on the program not having.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};

use landlock::{
    ABI, Access, AccessFs, BitFlags, LandlockStatus, PathBeneath, Ruleset, RulesetAttr, RulesetCreatedAttr,
};
use rustix::fs::{CWD, FileType, OFlags};
use rustix::thread::{CapabilitiesSecureBits, CapabilitySet, CapabilitySets};

use super::filter::system_call_filter;
use super::mounts::DRAFTS;
use super::{Group, locate, sockets};
use crate::sandbox::error::During;
use crate::sandbox::layout::{Layout, Shows};
use crate::sandbox::{Enforcement, SandboxError};

const NEWEST: ABI = ABI::V9;

pub(in crate::sandbox) fn restrict(layout: &Layout, group: Group) -> Result<Enforcement, SandboxError> {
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
    let fixed = [
        ("/", reading),
        ("/dev", devices),
        ("/dev/shm", everything),
        ("/proc", AccessFs::WriteFile | AccessFs::Truncate),
        (DRAFTS, everything),
    ];

    let handled = Ruleset::default().handle_access(AccessFs::from_all(NEWEST));
    let mut ruleset = handled.and_then(Ruleset::create).map_err(io::Error::other)?;
    for (path, rights) in writable.map(|mount| (mount.path.as_str(), everything)).chain(fixed) {
        // What has gone is not mounted. For a file, the rights that only suit a folder are left out.
        if let Ok(place) = locate(CWD, path) {
            ruleset = ruleset.add_rule(PathBeneath::new(place, rights)).map_err(io::Error::other)?;
        }
    }
    for socket in sockets::reachable(layout) {
        ruleset =
            ruleset.add_rule(PathBeneath::new(socket, AccessFs::ResolveUnix)).map_err(io::Error::other)?;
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
