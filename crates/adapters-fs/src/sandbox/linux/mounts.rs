//! Builds the file system that the program sees: an empty root, with the plan's places mounted in it.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal, Write};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use rustix::fs::{CWD, FileType, Mode, OFlags, StatVfsMountFlags};
use rustix::io::Errno;
use rustix::mount::{FsMountFlags, FsOpenFlags, MountAttrFlags, MountFlags, MoveMountFlags, OpenTreeFlags};

use super::locate;
use crate::sandbox::SandboxError;
use crate::sandbox::error::During;
use crate::sandbox::layout::{Layout, Mount, Shows};

const DEVICES: [&str; 6] = ["/dev/full", "/dev/null", "/dev/random", "/dev/tty", "/dev/urandom", "/dev/zero"];
const DEVICE_LINKS: [(&str, &str); 5] = [
    ("dev/fd", "/proc/self/fd"),
    ("dev/ptmx", "pts/ptmx"),
    ("dev/stderr", "/proc/self/fd/2"),
    ("dev/stdin", "/proc/self/fd/0"),
    ("dev/stdout", "/proc/self/fd/1"),
];

/// Masks and other made-up files are kept here, until shared memory is mounted over them.
const WORKSHOP: &str = "dev/shm";
const MASK_FILE: &str = "dev/shm/file";
const MASK_FOLDER: &str = "dev/shm/folder";
/// One file system holds every scratch folder, since making one takes as long as several mounts.
const SCRATCH: &str = "dev/shm/scratch";

/// Where a run finds the programs that stand in for git's own.
pub(in crate::sandbox) const HELPERS: &str = "/run/sayso/git";
/// Where it finds this binary, to which those are links.
pub(in crate::sandbox) const OWN_PROGRAM: &str = "/run/sayso/sayso";
pub(super) const DRAFTS: &str = "/run/sayso/drafts";
const DRAFT_LINKS: &str = "run/sayso/links";

/// Makes the layout this process's whole file system, and returns its root and its folder of drafts.
///
/// `chroot` suffices: the new root covers the old one, so `..` leads back to it, and Landlock forbids unmounting.
pub(super) fn enter_new_root(mut root: NewRoot, layout: &Layout) -> Result<(OwnedFd, OwnedFd), SandboxError> {
    let drafts = root.add_own_files(layout).during("make /run/sayso")?;
    for mount in &layout.mounts {
        let added = root.add(&mount.path, &mount.shows);
        added.or_else(skip_if_gone).during(format_args!("mount {}", mount.path))?;
    }
    for link in &layout.links {
        root.link(relative(&link.path), &link.target).during(format_args!("make the link {}", link.path))?;
    }
    for device in &layout.devices {
        root.add_device(device, device).or_else(skip_if_gone).during(format_args!("mount {device}"))?;
    }
    for path in layout.pinned.iter().rev() {
        root.pin(path).or_else(skip_if_gone).during(format_args!("pin {path}"))?;
    }
    Ok((root.enter().during("enter the sandbox's root")?, drafts))
}

/// Puts `mount` into the finished file system at `root`.
pub(super) fn restore(root: &OwnedFd, mount: &Mount) -> io::Result<()> {
    let target = || locate(root, relative(&mount.path));
    let restored = match &mount.shows {
        Shows::DraftFile(number, _) => {
            attach(&copy_of(locate(root, format!("{DRAFT_LINKS}/{number}"))?)?, target()?)
        }
        Shows::ReadOnly => target().map_err(io::Error::from).and_then(copy_of).and_then(|source| {
            attach(&source, target()?)?;
            Ok(make_read_only(&source)?)
        }),
        _ => Err(io::ErrorKind::Unsupported.into()),
    };
    restored.or_else(skip_if_gone)
}

/// What has gone since the plan was made needs no mount.
fn skip_if_gone(error: io::Error) -> io::Result<()> {
    if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) }
}

fn relative(path: &str) -> &str {
    path.trim_start_matches('/')
}

pub(super) struct NewRoot {
    top: OwnedFd,
    /// The machine's mount points.
    mount_points: Vec<String>,
    /// What is mounted so far, and whether each shows real files.
    mounted: BTreeMap<PathBuf, bool>,
    /// The session's own `/proc`, until it is mounted.
    processes: Option<OwnedFd>,
}

impl NewRoot {
    pub(super) fn new(processes: Option<OwnedFd>) -> io::Result<Self> {
        let mount_points = mount_points()?;
        let top = file_system("tmpfs", &[("mode", "755")], MountAttrFlags::MOUNT_ATTR_NODEV)?;
        // On top of the old root it hides nothing, since a path starts beneath it.
        attach(&top, locate(CWD, "/")?)?;
        let root = Self { top, mount_points, mounted: BTreeMap::new(), processes };
        root.make_folders(Path::new(SCRATCH))?;
        attach(&file_system("tmpfs", &[], MountAttrFlags::MOUNT_ATTR_NODEV)?, locate(&root.top, SCRATCH)?)?;
        rustix::fs::mkdirat(&root.top, MASK_FOLDER, Mode::empty())?;
        // Some archivers take an empty file's content as known, and never try to open it.
        rustix::fs::ftruncate(root.make_file(MASK_FILE, Mode::empty())?, 1)?;
        root.add_usual_devices()?;
        Ok(root)
    }

    fn add_own_files(&mut self, layout: &Layout) -> io::Result<OwnedFd> {
        self.add(DRAFTS, &Shows::Scratch)?;
        if layout.links.iter().any(|link| link.target == OWN_PROGRAM) {
            let added = locate(CWD, std::env::current_exe()?).map_err(io::Error::from).and_then(|program| {
                let source = copy_of(program)?;
                self.mount(&source, OWN_PROGRAM)?;
                Ok(make_read_only(&source)?)
            });
            added.or_else(skip_if_gone)?;
        }
        Ok(locate(&self.top, relative(DRAFTS))?)
    }

    fn add(&mut self, path: &str, shows: &Shows) -> io::Result<()> {
        if let Some(processes) = self.processes.take_if(|_| path == "/proc" && *shows == Shows::ReadOnly) {
            self.mount(&processes, path)?;
            self.mounted.insert(path.into(), true);
            return Ok(());
        }
        let source = match shows {
            Shows::DraftFile(number, text) => self.draft_file(*number, text)?,
            Shows::DraftFolder(number) => self.draft_folder(*number, path)?,
            Shows::ReadOnly | Shows::Writable => copy_of(locate(CWD, path)?)?,
            Shows::Scratch => self.empty_folder_in(SCRATCH)?,
            Shows::Mask => self.mask_for(locate(CWD, path)?)?,
            Shows::Nothing => self.empty_folder_in(WORKSHOP)?,
            Shows::Text(text) => self.made_up_file(text.as_bytes())?,
            Shows::Bytes(bytes) => {
                self.made_up_file(&BASE64_STANDARD.decode(bytes).map_err(io::Error::other)?)?
            }
        };
        self.mount(&source, path)?;
        if *shows == Shows::ReadOnly {
            make_read_only(&source)?;
            self.make_inner_mounts_read_only(path)?;
        }
        self.mounted.insert(path.into(), matches!(shows, Shows::ReadOnly | Shows::Writable));
        Ok(())
    }

    /// A link is mounted in the file's place. Git follows it, and replaces the draft as it would the file.
    fn draft_file(&self, number: usize, text: &str) -> io::Result<OwnedFd> {
        let (draft, link) = (format!("{DRAFTS}/{number}"), format!("{DRAFT_LINKS}/{number}"));
        std::fs::File::from(self.make_file(relative(&draft), Mode::from(0o644))?)
            .write_all(text.as_bytes())?;
        self.link(&link, &draft)?;
        copy_of(locate(&self.top, &link)?)
    }

    /// The keeper copies the files into it, before the program starts.
    fn draft_folder(&self, number: usize, real: &str) -> io::Result<OwnedFd> {
        locate(CWD, real)?;
        let draft = format!("{}/{number}", relative(DRAFTS));
        self.make_folders(Path::new(&draft))?;
        copy_of(locate(&self.top, &draft)?)
    }

    fn made_up_file(&self, content: &[u8]) -> io::Result<OwnedFd> {
        let made_up = format!("{WORKSHOP}/{}", self.mounted.len());
        std::fs::File::from(self.make_file(&made_up, Mode::RUSR | Mode::WUSR)?).write_all(content)?;
        copy_of(locate(&self.top, &made_up)?)
    }

    fn empty_folder_in(&self, parent: &str) -> io::Result<OwnedFd> {
        let folder = format!("{parent}/{}", self.mounted.len());
        self.make_folders(Path::new(&folder))?;
        copy_of(locate(&self.top, &folder)?)
    }

    /// Mounts `source` at `path`, which is first made if it lies in a made-up folder.
    fn mount(&self, source: &OwnedFd, path: &str) -> io::Result<()> {
        let is_real = Path::new(path).ancestors().find_map(|folder| self.mounted.get(folder)) == Some(&true);
        let path = relative(path);
        if !is_real && is_folder(source)? {
            self.make_folders(Path::new(path))?;
        } else if !is_real {
            self.make_file(path, Mode::empty())?;
        }
        attach(source, locate(&self.top, path)?)
    }

    fn make_inner_mounts_read_only(&self, folder: &str) -> io::Result<()> {
        let is_inside = |point: &&String| *point != folder && Path::new(point).starts_with(folder);
        for point in self.mount_points.iter().filter(is_inside) {
            let errno = locate(&self.top, relative(point)).and_then(|mount| make_read_only(&mount));
            // The program cannot reach it either, or it lies under another mount.
            if !matches!(errno, Err(Errno::ACCESS | Errno::INVAL | Errno::NOENT)) {
                errno?;
            }
        }
        Ok(())
    }

    /// With no mode bits, it fails to open. An empty file would be read, and perhaps committed, as the real one.
    fn mask_for(&self, real: impl AsFd) -> io::Result<OwnedFd> {
        copy_of(locate(&self.top, if is_folder(real)? { MASK_FOLDER } else { MASK_FILE })?)
    }

    /// A name with a mount on it anywhere in the namespace cannot be renamed or removed. This one is in the old
    /// tree, so that files still move in and out of the folder as on one file system.
    fn pin(&self, path: &str) -> io::Result<()> {
        let real = locate(CWD, path)?;
        attach(&self.mask_for(&real)?, real)
    }

    fn link(&self, path: &str, target: &str) -> io::Result<()> {
        self.make_folders(Path::new(path).parent().unwrap_or(Path::new("")))?;
        match rustix::fs::symlinkat(target, &self.top, path) {
            Err(Errno::EXIST) => Ok(()),
            made => Ok(made?),
        }
    }

    fn add_usual_devices(&self) -> io::Result<()> {
        for device in DEVICES {
            self.add_device(device, device).or_else(skip_if_gone)?;
        }
        if let Some(terminal) = own_terminal() {
            // Programs find their terminal's name by searching `/dev`. One from another namespace has none.
            let _ = self.add_device(&terminal, "/dev/console");
        }
        // The user's other terminals stay out of reach.
        let options = [("ptmxmode", "666"), ("mode", "620")];
        self.mount(&file_system("devpts", &options, MountAttrFlags::empty())?, "/dev/pts")?;
        DEVICE_LINKS.iter().try_for_each(|(path, target)| self.link(path, target))
    }

    fn add_device(&self, device: &str, path: &str) -> io::Result<()> {
        let source = copy_of(locate(CWD, device)?)?;
        self.mount(&source, path)?;
        // That keeps root from changing its mode, and nobody from writing to it.
        Ok(make_read_only(&source)?)
    }

    fn enter(self) -> io::Result<OwnedFd> {
        attach(&self.empty_folder_in(SCRATCH)?, locate(&self.top, WORKSHOP)?)?;
        // Without `BIND` this changes the file system itself, and so every mask too.
        let flags = MountFlags::RDONLY | MountFlags::NOSUID | MountFlags::NODEV;
        rustix::mount::mount_remount(path_of(&self.top), flags, "")?;
        rustix::process::fchdir(&self.top)?;
        rustix::process::chroot(".")?;
        Ok(self.top)
    }

    fn make_folders(&self, path: &Path) -> io::Result<()> {
        if path.as_os_str().is_empty() {
            return Ok(());
        }
        match rustix::fs::mkdirat(&self.top, path, Mode::RWXU) {
            Err(Errno::NOENT) => {
                self.make_folders(path.parent().ok_or(Errno::NOENT)?)?;
                Ok(rustix::fs::mkdirat(&self.top, path, Mode::RWXU)?)
            }
            Err(Errno::EXIST) => Ok(()),
            made => Ok(made?),
        }
    }

    fn make_file(&self, path: &str, mode: Mode) -> io::Result<OwnedFd> {
        self.make_folders(Path::new(path).parent().unwrap_or(Path::new("")))?;
        let flags = OFlags::CREATE | OFlags::EXCL | OFlags::WRONLY | OFlags::CLOEXEC;
        Ok(rustix::fs::openat(&self.top, path, flags, mode)?)
    }
}

fn own_terminal() -> Option<String> {
    let are_terminals = [io::stdin().is_terminal(), io::stdout().is_terminal(), io::stderr().is_terminal()];
    let number = are_terminals.iter().position(|is_terminal| *is_terminal)?;
    std::fs::read_link(format!("/proc/self/fd/{number}")).ok()?.into_os_string().into_string().ok()
}

fn mount_points() -> io::Result<Vec<String>> {
    let table = std::fs::read("/proc/self/mounts")?;
    let unescape = |point: &str| {
        point.replace(r"\040", " ").replace(r"\011", "\t").replace(r"\012", "\n").replace(r"\134", r"\")
    };
    Ok(String::from_utf8_lossy(&table)
        .lines()
        .filter_map(|line| line.split(' ').nth(1))
        .map(unescape)
        .collect())
}

fn is_folder(file: impl AsFd) -> io::Result<bool> {
    Ok(FileType::from_raw_mode(rustix::fs::fstat(file)?.st_mode).is_dir())
}

fn path_of(descriptor: &OwnedFd) -> String {
    format!("/proc/self/fd/{}", descriptor.as_raw_fd())
}

pub(super) fn file_system(
    kind: &str,
    options: &[(&str, &str)],
    attributes: MountAttrFlags,
) -> io::Result<OwnedFd> {
    let context = rustix::mount::fsopen(kind, FsOpenFlags::FSOPEN_CLOEXEC)?;
    for (key, value) in options {
        rustix::mount::fsconfig_set_string(&context, *key, *value)?;
    }
    rustix::mount::fsconfig_create(&context)?;
    let attributes = attributes | MountAttrFlags::MOUNT_ATTR_NOSUID;
    Ok(rustix::mount::fsmount(&context, FsMountFlags::FSMOUNT_CLOEXEC, attributes)?)
}

fn copy_of(source: OwnedFd) -> io::Result<OwnedFd> {
    let flags = OpenTreeFlags::OPEN_TREE_CLONE
        | OpenTreeFlags::OPEN_TREE_CLOEXEC
        | OpenTreeFlags::AT_EMPTY_PATH
        | OpenTreeFlags::AT_RECURSIVE;
    Ok(rustix::mount::open_tree(source, "", flags)?)
}

fn attach(source: &OwnedFd, target: OwnedFd) -> io::Result<()> {
    let flags = MoveMountFlags::MOVE_MOUNT_F_EMPTY_PATH | MoveMountFlags::MOVE_MOUNT_T_EMPTY_PATH;
    Ok(rustix::mount::move_mount(source, "", target, "", flags)?)
}

/// The kernel refuses a change that would drop a restriction which the mount came with, so those are repeated.
fn make_read_only(mount: &OwnedFd) -> rustix::io::Result<()> {
    let present = rustix::fs::fstatvfs(mount)?.f_flag;
    let mut flags = MountFlags::BIND | MountFlags::RDONLY | MountFlags::NOSUID;
    flags.set(MountFlags::NODEV, present.contains(StatVfsMountFlags::NODEV));
    flags.set(MountFlags::NOEXEC, present.contains(StatVfsMountFlags::NOEXEC));
    rustix::mount::mount_remount(path_of(mount), flags, "")
}
