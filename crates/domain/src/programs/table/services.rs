//! Programs that manage the machine's services.

use crate::programs::Role::Text;
use crate::programs::program::{Program, program};

pub(super) const ROWS: &[Program] = &[program("systemctl service launchctl", Text).depth(1).destructive()];
