//! Reads a world line by line, follows its includes, and finds the files that it names.
//!
//! A part that is missing or damaged gets a warning with its line, and the rest loads.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::model::{Model, Node};
use super::plg::{self, Block};
use super::state::State;
use crate::error::{Error, Result, bail, excerpt};
use crate::read::store::Store;
use crate::read::text;
use crate::skipped::Skipped;
use crate::{files, limits};

/// Warnings that are given one by one.
const WARNINGS: usize = 50;

pub struct Reader<'a> {
    pub store: &'a Store<'a>,
    pub model: Model,
    pub state: State,
    /// Nodes by name, in lower case.
    pub names: HashMap<String, usize>,
    pub load_path: String,
    pub unknown: Skipped,
    /// The files being read, outermost first, each with its present line.
    open: Vec<(PathBuf, usize)>,
    root: PathBuf,
    meshes: HashMap<PathBuf, Rc<Vec<Vec<Block>>>>,
    files: Vec<PathBuf>,
    warnings: Vec<String>,
    corners: usize,
    missing: usize,
    /// Warnings past the last that is kept.
    untold: usize,
    bytes: usize,
    /// An error that must end the reading, and not become a warning.
    is_fatal: bool,
}

impl<'a> Reader<'a> {
    pub fn new(store: &'a Store<'a>, path: &Path) -> Self {
        Self {
            store,
            model: Model::default(),
            state: State::default(),
            names: HashMap::new(),
            load_path: String::new(),
            unknown: Skipped::default(),
            open: Vec::new(),
            root: files::folder(path).to_owned(),
            meshes: HashMap::new(),
            files: Vec::new(),
            warnings: Vec::new(),
            corners: 0,
            missing: 0,
            untold: 0,
            bytes: 0,
            is_fatal: false,
        }
    }

    pub fn read(&mut self, text: &str, path: &Path) -> Result<()> {
        let depth = self.open.len();
        self.open.push((path.to_owned(), 0));
        for (number, line) in text::lines(text) {
            self.open[depth].1 = number;
            let (keyword, rest) = text::first_word(line.split('#').next().unwrap_or_default());
            let result = match keyword.to_lowercase().as_str() {
                "" => Ok(()),
                "include" => self.include(rest),
                keyword => self.statement(keyword, rest),
            };
            result.or_else(|error| self.warn(error))?;
        }
        self.open.pop();
        Ok(())
    }

    /// Notes a fault of the present line, unless it is one that ends the reading.
    pub fn warn(&mut self, error: Error) -> Result<()> {
        let place =
            |error: Error| self.open.last().map_or(error.clone(), |(path, line)| error.at_line(*line).in_file(path));
        if self.is_fatal {
            return Err(place(error));
        }
        // A damaged part names its own line, and this adds the line that asked for it.
        if self.warnings.len() < WARNINGS {
            self.warnings.push(place(Error::new(error)).to_string());
        } else {
            self.untold += 1;
        }
        Ok(())
    }

    pub fn finish(mut self) -> (Model, Vec<String>, Vec<PathBuf>) {
        self.warnings.extend((self.untold > 0).then(|| format!("and {} more faults", self.untold)));
        self.warnings.extend(self.unknown.warning("statements that were not understood"));
        (self.model, self.warnings, self.files)
    }

    /// Passing a limit ends the reading.
    pub fn limit(&mut self, count: usize, limit: usize, what: &str) -> Result<()> {
        limits::check(count, limit, what).inspect_err(|_| self.is_fatal = true)
    }

    fn include(&mut self, name: &str) -> Result<()> {
        let path = self.find(text::first_word(name).0, "")?;
        // On some disks, letter case does not tell files apart.
        let name = |file: &Path| file.file_name().map(std::ffi::OsStr::to_ascii_lowercase);
        let same = |other: &Path| name(other) == name(&path) && other.canonicalize().ok() == path.canonicalize().ok();
        if let Some(first) = self.open.iter().position(|(open, _)| same(open)) {
            let cycle = self.open[first..].iter().map(|(open, _)| open).chain([&path]);
            self.is_fatal = true;
            bail!(
                "the includes form a cycle: {}",
                cycle.map(|path| path.display().to_string()).collect::<Vec<_>>().join(" -> ")
            );
        }
        self.limit(self.open.len(), limits::NESTING, "includes within includes")?;
        let text = self.text(&path)?;
        self.read(&text, &path)
    }

    /// Names were relative to DOS's working directory. That is most likely the world's own folder, or one above it.
    pub fn find(&mut self, name: &str, extension: &str) -> Result<PathBuf> {
        let name = if name.rsplit(['\\', '/']).next().is_some_and(|base| base.contains('.')) {
            name.to_owned()
        } else {
            format!("{name}{extension}")
        };
        let is_bare = !name.contains(['\\', '/']) && !self.load_path.is_empty();
        let prefixed = if is_bare { format!("{}/{name}", self.load_path) } else { name.clone() };
        let folders = (0..4).map(|up| self.root.join("../".repeat(up)));
        let beside = self.open.last().map_or(self.root.as_path(), |(path, _)| files::folder(path));
        let found = folders
            .filter_map(|folder| self.store.named(&folder, &prefixed))
            .next()
            .or_else(|| self.store.moved(beside, &prefixed));
        self.files.extend(found.clone());
        self.missing += usize::from(found.is_none());
        self.limit(self.files.len(), limits::FILES, "files in one world")?;
        self.limit(self.missing, limits::MISSING_FILES, "missing files")?;
        found.ok_or_else(|| Error::new(format!("there is no file {prefixed}")))
    }

    pub fn text(&mut self, path: &Path) -> Result<String> {
        let text = self.store.text(path)?;
        self.bytes += text.len();
        self.limit(self.bytes, limits::WORLD_BYTES, "bytes in one world").map(|()| text)
    }

    /// The objects of a PLG file, as far as it is whole.
    pub fn meshes(&mut self, name: &str, extension: &str) -> Result<Rc<Vec<Vec<Block>>>> {
        let path = self.find(name, extension)?;
        if !self.meshes.contains_key(&path) {
            let (objects, damage) = plg::parse(&self.text(&path)?);
            damage.map_or(Ok(()), |damage| self.warn(damage.in_file(&path)))?;
            self.meshes.insert(path.clone(), Rc::new(objects));
        }
        Ok(Rc::clone(&self.meshes[&path]))
    }

    pub fn count(&mut self, details: &[Block]) -> Result<()> {
        self.corners +=
            details.iter().flat_map(|block| &block.polygons).map(|(_, corners)| corners.len() + 1).sum::<usize>();
        self.limit(self.corners, limits::MODEL_CORNERS, "corners in one world")
    }

    pub fn node(&self, name: &str) -> Result<usize> {
        self.names
            .get(&name.to_lowercase())
            .copied()
            .ok_or_else(|| Error::new(format!("no object is named {:?}", excerpt(name))))
    }

    /// A later node of the same name hides an earlier one.
    pub fn add(&mut self, node: Node) -> Result<usize> {
        let index = self.model.nodes.len();
        self.count(&node.details)?;
        self.limit(index, limits::OBJECTS, "objects")?;
        self.limit(
            node.parent.map_or(0, |parent| self.model.chain(parent).count()),
            limits::NESTING,
            "joints within joints",
        )?;
        self.names.extend((!node.name.is_empty()).then(|| (node.name.to_lowercase(), index)));
        self.model.nodes.push(node);
        Ok(index)
    }
}
