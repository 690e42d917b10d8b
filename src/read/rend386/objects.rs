//! The statements of a world that make objects, and those that change them.

use glam::DVec3;

use super::arguments::Arguments;
use super::fig;
use super::model::{Node, Placing, metres, millimetres};
use super::plg::{self, Block};
use super::state::State;
use super::surfaces::{self, Descriptor, MAPPED};
use super::wld::Reader;
use crate::error::{Result, bail};
use crate::limits;
use crate::scene::Pose;

/// Seconds in a tick of REND386's clock.
const TICK: f64 = 1.0 / 180.0;

impl Reader<'_> {
    /// A file's objects, scaled, moved by `place`, and with their surfaces mapped.
    fn mapped(&self, details: &[Block], map: &str, place: impl Fn(DVec3) -> DVec3) -> Vec<Block> {
        let State { maps, surfaces, default_map, .. } = &self.state;
        let map = maps.get(&map.to_lowercase()).or_else(|| maps.get(default_map));
        plg::placed(details, place, |surface| {
            map.and_then(|map| surfaces.get(map.get(&(surface & !MAPPED))?)).copied().unwrap_or(surface)
        })
    }

    pub(super) fn object(&mut self, arguments: &mut Arguments, is_fixed: bool) -> Result<()> {
        let ((mut name, file), scale, placing) = (arguments.named(), arguments.triple(DVec3::ONE), arguments.placing());
        let (depth_type, map, parent) = (arguments.number().unwrap_or(0.0) as u32, arguments.word(), arguments.word());
        let is_fixed = is_fixed || parent.eq_ignore_ascii_case("fixed");
        let (split, parent) = if is_fixed { (self.state.split, None) } else { (None, self.node(parent).ok()) };
        for details in self.meshes(file, ".plg")?.iter() {
            let details = self.mapped(details, map, |point| (point * scale).trunc());
            self.add(Node {
                name: std::mem::take(&mut name).to_owned(),
                details,
                parent,
                placing,
                depth_type,
                split,
                is_fixed,
                ..Node::default()
            })?;
        }
        Ok(())
    }

    pub(super) fn segment(&mut self, arguments: &mut Arguments) -> Result<()> {
        let (name, parent) = arguments.named();
        let (name, parent) = (name.to_owned(), self.node(parent).ok());
        self.add(Node { name, parent, placing: arguments.placing(), ..Node::default() }).map(drop)
    }

    pub(super) fn add_detail(&mut self, arguments: &mut Arguments) -> Result<()> {
        let ((name, file), scale, frame) =
            (arguments.named(), arguments.triple(DVec3::ONE), arguments.placing().pose().to_affine());
        let (node, threshold, map) = (self.node(name)?, arguments.number().unwrap_or(0.0), arguments.word());
        let place = |point: DVec3| millimetres(frame.transform_point3(metres((point * scale).trunc())));
        let objects = self.meshes(file, ".plg")?;
        let added = self.mapped(objects.first().map_or(&[], |details| &details[..1]), map, place);
        self.count(&added)?;
        let details = &mut self.model.nodes[node].details;
        let before = details.partition_point(|detail| detail.threshold > threshold);
        details.splice(before..before, added.into_iter().map(|block| Block { threshold, ..block }));
        Ok(())
    }

    /// Its corners run clockwise, the other way from a PLG file's.
    pub(super) fn polygon(&mut self, arguments: &mut Arguments, has_back: bool) -> Result<()> {
        let count = arguments.number().unwrap_or(0.0) as usize;
        let mut surface = || {
            let word = arguments.word();
            self.state
                .surfaces
                .get(&word.to_lowercase())
                .copied()
                .or_else(|| surfaces::descriptor(word.trim_start_matches('&')))
                .unwrap_or(0)
        };
        let (front, back) = (surface(), has_back.then(surface));
        if count == 0 || arguments.rest().len() / 3 < count {
            bail!("a polygon needs a count of corners, a surface, and three numbers for each corner");
        }
        let corners: Vec<DVec3> = (0..count).map(|_| arguments.point()).collect();
        let mut polygons = vec![(front, corners.iter().rev().copied().collect())];
        polygons.extend(back.map(|back| (back, corners)));
        let (details, depth_type) =
            (vec![Block { threshold: 0.0, polygons }], arguments.number().unwrap_or(0.0) as u32);
        self.add(Node { details, depth_type, split: self.state.split, ..Node::default() }).map(drop)
    }

    pub(super) fn figure(&mut self, arguments: &mut Arguments) -> Result<()> {
        let ((name, file), scale, placing) = (arguments.named(), arguments.triple(DVec3::ONE), arguments.placing());
        let root = Node { name: name.to_owned(), parent: self.node(arguments.word()).ok(), placing, ..Node::default() };
        let path = self.find(file, ".fig")?;
        let text = self.text(&path)?;
        fig::read(self, &text, name, root, scale).map_err(|error| error.in_file(&path))
    }

    pub(super) fn change(&mut self, keyword: &str, arguments: &mut Arguments) -> Result<()> {
        let index = self.node(arguments.word())?;
        let model = &self.model;
        let in_world = Placing::of(Pose::from_transform(&model.to_world(index, |node| model.nodes[node].placing)));
        let parent = if keyword == "attach" { Some(self.node(arguments.word())?) } else { None };
        if parent.is_some_and(|parent| {
            model.chain(parent).enumerate().any(|(depth, carrier)| carrier == index || depth >= limits::NESTING)
        }) {
            bail!("an object cannot be attached to one that it carries, or more than {} deep", limits::NESTING);
        }
        let node = &mut self.model.nodes[index];
        match keyword {
            "depthtype" => node.depth_type = arguments.number().unwrap_or(0.0) as u32,
            _ if node.is_fixed => bail!("{} is fixed, and stays where it is", node.name),
            "position" => node.placing.position = arguments.point(),
            "rotate" => node.placing.angles = arguments.triple(DVec3::ZERO),
            _ => (node.parent, node.placing) = (parent, in_world),
        }
        Ok(())
    }

    pub(super) fn task(&mut self, arguments: &mut Arguments) -> Result<()> {
        let (kind, seconds) = (arguments.word().to_lowercase(), arguments.number().unwrap_or(1.0).max(1.0) * TICK);
        if kind != "sculspin" && kind != "spinner" {
            self.unknown.add(&format!("task {kind}"));
            return Ok(());
        }
        let index = self.node(arguments.word())?;
        if kind == "sculspin" {
            let turn = Placing { position: DVec3::ZERO, angles: arguments.triple(DVec3::ZERO) }.pose().rotation();
            self.model.nodes[index].spin += turn.to_scaled_axis() / seconds;
            return Ok(());
        }
        let turns: Vec<Descriptor> = arguments.rest().iter().copied().filter_map(surfaces::descriptor).collect();
        self.limit(turns.len(), limits::CYCLE_STEPS, "surfaces in one cycle")?;
        self.model.nodes[index].cycle = (!turns.is_empty()).then_some((seconds, turns));
        Ok(())
    }
}
