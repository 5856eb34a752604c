//! Expands folders and patterns into the files to read.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::{Input, natural};
use crate::error::{ReadError, list};
use crate::formats::{Format, Selection, Wish, extension, is_no_pose, reason_for_refusal};

/// What lies beside meshes, and comes along when a shell expands `poses/*`.
const COMPANIONS: &[&str] = &[
    "bmp", "db", "dds", "exr", "ktx2", "webp", "html", "ini", "jpeg", "jpg", "json", "md", "mtl",
    "png", "seg", "tga", "tif", "tiff", "txt",
];

/// One file to read.
pub(super) struct Source {
    pub path: PathBuf,
    pub format: Format,
    /// Which of the input's lists it is from; none for the reference that is put in front.
    pub list: Option<usize>,
    pub selection: Selection,
    /// Whether it is the only file of its list.
    pub is_alone: bool,
}

impl Source {
    pub fn wish(&self) -> Wish<'_> {
        Wish { selection: &self.selection, is_alone: self.is_alone, is_for_skeleton: false }
    }
}

/// The reference, if there is one, and then each list's files.
pub(super) fn sources(input: &Input, warnings: &mut Vec<String>) -> Result<Vec<Source>, ReadError> {
    if input.subjects.is_empty() || input.subjects.iter().any(Vec::is_empty) {
        return Err(ReadError::NoInput);
    }
    let mut sources = Vec::new();
    if let Some(path) = &input.reference {
        // Only one pose of it is taken, so it need not have the clips.
        let selection =
            Selection { objects: input.selection.objects.clone(), ..Selection::default() };
        sources.push(source(path.clone(), None, selection)?);
    }
    for (number, paths) in input.subjects.iter().enumerate() {
        let paths = expand(paths, warnings)?;
        let is_alone = paths.len() == 1;
        for path in paths {
            sources
                .push(Source { is_alone, ..source(path, Some(number), input.selection.clone())? });
        }
    }
    Ok(sources)
}

pub(super) fn source(
    path: PathBuf,
    list: Option<usize>,
    selection: Selection,
) -> Result<Source, ReadError> {
    if !fs::metadata(&path).map_err(ReadError::io(&path))?.is_file() {
        return Err(ReadError::Io { path, error: io::Error::other("it is not a regular file") });
    }
    match Format::of(&path) {
        Some(format) => Ok(Source { path, format, list, selection, is_alone: false }),
        None => Err(refusal(&path).unwrap_or(ReadError::UnknownFormat { path })),
    }
}

fn refusal(path: &Path) -> Option<ReadError> {
    Some(ReadError::RefusedFormat { path: path.into(), reason: reason_for_refusal(path)? })
}

fn expand(paths: &[PathBuf], warnings: &mut Vec<String>) -> Result<Vec<PathBuf>, ReadError> {
    let is_companion =
        |path: &PathBuf| COMPANIONS.contains(&extension(path).as_str()) && path.is_file();
    let (companions, paths): (Vec<_>, Vec<_>) = paths.iter().cloned().partition(is_companion);
    if paths.is_empty() {
        return Ok(companions);
    }
    if !companions.is_empty() {
        warnings.push(format!("skipped files that are not meshes: {}", list(&companions)));
    }
    let mut files = Vec::new();
    for path in paths {
        if path.is_dir() {
            let entries = fs::read_dir(&path)
                .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
            let found = poses_among(entries.map_err(ReadError::io(&path))?, warnings);
            files.extend(found?.ok_or(ReadError::EmptyFolder { path })?);
        } else if let Some(matches) = matches(&path) {
            files.extend(
                poses_among(matches?, warnings)?.ok_or(ReadError::NoMatch { pattern: path })?,
            );
        } else {
            files.push(path);
        }
    }
    Ok(files)
}

/// The paths that match, if this is a pattern and not the name of a file.
fn matches(path: &Path) -> Option<Result<Vec<PathBuf>, ReadError>> {
    let pattern = path.to_str().filter(|text| text.contains(['*', '?', '[']) && !path.exists())?;
    let options = glob::MatchOptions { case_sensitive: false, ..glob::MatchOptions::new() };
    let unreadable =
        |error: glob::GlobError| ReadError::Io { path: error.path().into(), error: error.into() };
    Some(glob::glob_with(pattern, options).ok()?.map(|found| found.map_err(unreadable)).collect())
}

/// The poses among files that nobody named one by one, in natural order; none if there are none.
fn poses_among(
    mut paths: Vec<PathBuf>,
    warnings: &mut Vec<String>,
) -> Result<Option<Vec<PathBuf>>, ReadError> {
    let is_hidden = |path: &Path| {
        path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
    };
    paths.retain(|path| !is_hidden(path) && !path.is_dir());
    natural::sort(&mut paths);
    let refused = paths.iter().find_map(|path| refusal(path));
    paths.retain(|path| Format::of(path).is_some() && !is_no_pose(path));
    if paths.is_empty() {
        return refused.map_or(Ok(None), Err);
    }

    // An archive beside single meshes is most likely those same meshes, converted.
    let is_archive = |path: &PathBuf| Format::of(path).is_some_and(Format::holds_many_frames);
    let (archives, meshes): (Vec<_>, Vec<_>) = paths.into_iter().partition(is_archive);
    let Some(first) = meshes.first() else {
        return Ok(Some(archives));
    };
    if !archives.is_empty() {
        warnings
            .push(format!("skipped {}, beside single meshes; name it to read it", list(&archives)));
    }
    if let Some(other) = meshes.iter().find(|path| Format::of(path) != Format::of(first)) {
        warnings.push(format!(
            "{} and {} differ in format, and both were read; use a pattern to take only one kind",
            first.display(),
            other.display()
        ));
    }
    Ok(Some(meshes))
}
