//! Writing a file so that its path holds all of the old contents or all of the new. Each format's
//! saver writes to a [`Replacement`], and `tempfile` renames it into place.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::path::{self, Path, PathBuf};

use tempfile::NamedTempFile;

/// The most symbolic links to follow, as on Linux.
const MAX_LINKS: usize = 40;

/// A draft beside its target. Dropping it removes the draft.
pub struct Replacement {
    draft: NamedTempFile,
    target: PathBuf,
}

impl Replacement {
    /// Makes an empty draft, whose name ends as `path` does.
    pub fn begin(path: &Path) -> io::Result<Replacement> {
        let old = replaceable(path)?;
        let target = behind_links(path)?;
        let folder = target.parent().ok_or(io::Error::from(ErrorKind::IsADirectory))?;
        let ending = Path::new("-draft").with_extension(path.extension().unwrap_or_default());
        let draft = tempfile::Builder::new()
            .prefix(".wgarray-")
            .suffix(&ending)
            .make_in(folder, |draft| create(draft, old.is_some()))?;
        if let Some(old) = old {
            inherit(draft.as_file(), &old)?;
        }
        Ok(Replacement { draft, target })
    }

    /// Where the draft is, for a writer that opens its file by name.
    #[cfg(all(feature = "_calls", feature = "npy"))]
    pub fn path(&self) -> &Path {
        self.draft.path()
    }

    /// The open draft.
    pub fn file(&mut self) -> &mut File {
        self.draft.as_file_mut()
    }

    /// Puts the draft in the place of its target.
    pub fn commit(self) -> io::Result<()> {
        // Otherwise a power cut could keep the rename and lose the contents.
        self.draft.as_file().sync_all()?;
        self.draft.persist(&self.target).map_err(io::Error::from)?;
        // This makes the rename last. Not every system can sync a folder, and the file is in place.
        _ = self.target.parent().map(|folder| File::open(folder)?.sync_all());
        Ok(())
    }
}

/// The metadata of the file at `path`, if there is one. Refuses a pipe or a read-only file, which a
/// rename would replace all the same.
fn replaceable(path: &Path) -> io::Result<Option<Metadata>> {
    match fs::metadata(path) {
        Ok(old) if old.is_file() => File::options().write(true).open(path).map(|_| Some(old)),
        Ok(_) => Err(io::Error::new(ErrorKind::InvalidInput, "it is not a regular file")),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
    }
}

/// Where symbolic links lead. Unlike with `canonicalize`, nothing need be there yet.
fn behind_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path::absolute(path)?;
    for _ in 0..=MAX_LINKS {
        if !path.is_symlink() {
            return Ok(path);
        }
        let link = path.read_link()?;
        path.pop();
        path.push(link);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

/// Creates a draft. A draft that is to inherit permissions is `private` until it has them.
#[cfg_attr(not(unix), allow(unused_variables))]
fn create(path: &Path, private: bool) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, if private { 0o600 } else { 0o666 });
    options.write(true).create_new(true).open(path)
}

fn inherit(draft: &File, old: &Metadata) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only a member of the group may keep it, and only root the owner.
        _ = fchown(draft, None, Some(old.gid()));
        _ = fchown(draft, Some(old.uid()), None);
    }
    draft.set_permissions(old.permissions())
}
