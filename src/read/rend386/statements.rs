//! What each statement of a world does.

use std::collections::HashMap;

use glam::{DVec3, dvec3};

use super::animation::Variables;
use super::fig;
use super::model::{Light, Node, Placing, TICK, View, metres};
use super::plg::{self, Block};
use super::surfaces::{self, Descriptor, MAPPED, Palette};
use super::wld::Reader;
use crate::error::{Error, Result, bail};
use crate::limits;
use crate::read::{files, text};
use crate::scene::{Area, Pose, Split};

/// Statements for DOS hardware, for REND386's own viewer, or that it stored and never used. Floors are among them,
/// since walking here follows the polygons themselves.
const PASSED_OVER: &str = "videodev mousedev headdev glovedev ptrdev switchdev glovecursor ptrcursor segaport switchport \
    pgloveport pglovetime worldscale eyespacing screendist screenwidth convergence stereoset stereotype stereoleft \
    stereoright window viewframe frame pause savepcx version key control title hither yon stepsize anglestep flymode \
    floormode screenclear floor floorpts ceiling ceilingpts visfrom passage";

/// What earlier statements have set for later ones.
#[derive(Default)]
pub struct State {
    pub variables: Variables,
    surfaces: HashMap<String, Descriptor>,
    maps: HashMap<String, HashMap<Descriptor, String>>,
    /// The map being filled, and the one that objects use by default.
    filling: String,
    default_map: String,
    split: Option<usize>,
    pan_first: bool,
}

/// A statement's arguments. Blanks and commas both separate them, and any may be left off the end.
pub struct Arguments<'a>(std::vec::IntoIter<&'a str>);

impl<'a> Arguments<'a> {
    pub fn new(text: &'a str) -> Self {
        let words = text.split(|c: char| c.is_whitespace() || matches!(c, ',' | ';')).filter(|word| !word.is_empty());
        Self(words.collect::<Vec<_>>().into_iter())
    }

    pub fn word(&mut self) -> &'a str {
        self.0.next().unwrap_or_default()
    }

    /// A word that is no number still uses up its place.
    pub fn number(&mut self) -> Option<f64> {
        text::number(self.word()).ok()
    }

    pub fn triple(&mut self, default: DVec3) -> DVec3 {
        DVec3::from(default.to_array().map(|default| self.number().unwrap_or(default)))
    }

    /// Positions are integers.
    pub fn point(&mut self) -> DVec3 {
        self.triple(DVec3::ZERO).trunc()
    }

    /// Angles, then a position.
    fn placing(&mut self) -> Placing {
        let angles = self.triple(DVec3::ZERO);
        Placing { position: self.point(), angles }
    }

    /// `[name=]value`.
    fn named(&mut self) -> (&'a str, &'a str) {
        let word = self.word();
        word.split_once('=').unwrap_or(("", word))
    }
}

impl Reader {
    pub(super) fn statement(&mut self, keyword: &str, rest: &str) -> Result<()> {
        let rest = &rest.split('=').map(str::trim).collect::<Vec<_>>().join("=");
        let arguments = &mut Arguments::new(rest);
        match keyword {
            "object" | "fixedobj" => self.object(arguments, keyword == "fixedobj")?,
            "polyobj" | "polyobj2" => self.polygon(arguments, keyword == "polyobj2")?,
            "figure" => self.figure(arguments)?,
            "segment" => {
                let (name, parent) = arguments.named();
                self.add(Node {
                    name: name.to_owned(),
                    parent: self.node(parent).ok(),
                    placing: arguments.placing(),
                    ..Node::default()
                })?;
            }
            "addrep" => self.add_detail(arguments)?,
            "position" | "rotate" | "attach" | "detach" | "depthtype" => self.change(keyword, arguments)?,
            "task" => self.task(arguments)?,
            "animation" | "state" | "do" | "if" => self.animation(keyword, &rest.to_lowercase())?,
            "loadpath" => arguments.word().clone_into(&mut self.load_path),
            "palette" => {
                let path = self.find(arguments.word(), "")?;
                self.model.palette = Palette::read(&files::bytes(&path)?).map_err(|error| error.in_file(&path))?;
            }
            _ if self.surface_statement(keyword, arguments) || self.view_statement(keyword, arguments)? => {}
            _ if self.split_statement(keyword, arguments)?
                || PASSED_OVER.split_whitespace().any(|known| known == keyword) => {}
            _ => self.unknown.add(keyword),
        }
        Ok(())
    }

    pub(super) fn node(&self, name: &str) -> Result<usize> {
        self.names
            .get(&name.to_lowercase())
            .copied()
            .ok_or_else(|| Error::new(format!("no object is named {:?}", text::excerpt(name))))
    }

    /// A file's objects, scaled, moved by `place`, and with their surfaces mapped.
    fn mapped(&self, details: &[Block], map: &str, place: impl Fn(DVec3) -> DVec3) -> Vec<Block> {
        let State { maps, surfaces, default_map, .. } = &self.state;
        let map = maps.get(&map.to_lowercase()).or_else(|| maps.get(default_map));
        plg::placed(details, place, |surface| {
            map.and_then(|map| surfaces.get(map.get(&(surface & !MAPPED))?)).copied().unwrap_or(surface)
        })
    }

    fn object(&mut self, arguments: &mut Arguments, is_fixed: bool) -> Result<()> {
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
                ..Node::default()
            })?;
        }
        Ok(())
    }

    fn add_detail(&mut self, arguments: &mut Arguments) -> Result<()> {
        let ((name, file), scale, frame) =
            (arguments.named(), arguments.triple(DVec3::ONE), arguments.placing().pose().to_affine());
        let (node, threshold, map) = (self.node(name)?, arguments.number().unwrap_or(0.0), arguments.word());
        let place = |point: DVec3| super::model::millimetres(frame.transform_point3(metres((point * scale).trunc())));
        let objects = self.meshes(file, ".plg")?;
        let added = self.mapped(objects.first().map_or(&[], |details| &details[..1]), map, place);
        self.count(&added)?;
        let details = &mut self.model.nodes[node].details;
        let before = details.partition_point(|detail| detail.threshold > threshold);
        details.splice(before..before, added.into_iter().map(|block| Block { threshold, ..block }));
        Ok(())
    }

    /// Its corners run clockwise, the other way from a PLG file's.
    fn polygon(&mut self, arguments: &mut Arguments, has_back: bool) -> Result<()> {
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
        if count == 0 || arguments.0.len() / 3 < count {
            bail!("a polygon needs a count of corners, a surface, and three numbers for each corner");
        }
        let corners: Vec<DVec3> = (0..count).map(|_| arguments.point()).collect();
        let mut polygons = vec![(front, corners.iter().rev().copied().collect())];
        polygons.extend(back.map(|back| (back, corners)));
        let (details, depth_type) =
            (vec![Block { threshold: 0.0, polygons }], arguments.number().unwrap_or(0.0) as u32);
        self.add(Node { details, depth_type, split: self.state.split, ..Node::default() }).map(drop)
    }

    fn figure(&mut self, arguments: &mut Arguments) -> Result<()> {
        let ((name, file), scale, placing) = (arguments.named(), arguments.triple(DVec3::ONE), arguments.placing());
        let root = Node { name: name.to_owned(), parent: self.node(arguments.word()).ok(), placing, ..Node::default() };
        let path = self.find(file, ".fig")?;
        let text = self.text(&path)?;
        fig::read(self, &text, name, root, scale).map_err(|error| error.in_file(&path))
    }

    fn change(&mut self, keyword: &str, arguments: &mut Arguments) -> Result<()> {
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
            "position" => node.placing.position = arguments.point(),
            "rotate" => node.placing.angles = arguments.triple(DVec3::ZERO),
            "depthtype" => node.depth_type = arguments.number().unwrap_or(0.0) as u32,
            _ => (node.parent, node.placing) = (parent, in_world),
        }
        Ok(())
    }

    fn task(&mut self, arguments: &mut Arguments) -> Result<()> {
        let (kind, seconds) = (arguments.word().to_lowercase(), arguments.number().unwrap_or(1.0).max(1.0) * TICK);
        if kind != "sculspin" && kind != "spinner" {
            self.unknown.add(&format!("task {kind}"));
            return Ok(());
        }
        let index = self.node(arguments.word())?;
        let node = &mut self.model.nodes[index];
        if kind == "sculspin" {
            node.spin += Placing { position: DVec3::ZERO, angles: arguments.triple(DVec3::ZERO) }
                .pose()
                .rotation()
                .to_scaled_axis()
                / seconds;
        } else {
            let turns: Vec<Descriptor> = arguments.0.by_ref().filter_map(surfaces::descriptor).take(256).collect();
            node.cycle = (!turns.is_empty()).then_some((seconds, turns));
        }
        Ok(())
    }

    /// This and the next two return whether the statement was theirs.
    fn surface_statement(&mut self, keyword: &str, arguments: &mut Arguments) -> bool {
        let state = &mut self.state;
        let mut word = || arguments.word().to_lowercase();
        match keyword {
            "surfacedef" => _ = state.surfaces.insert(word(), surfaces::descriptor(&word()).unwrap_or(0)),
            "surfacemap" => {
                state.filling = word();
                state.maps.insert(state.filling.clone(), HashMap::new());
            }
            "surface" => {
                _ = state
                    .maps
                    .entry(state.filling.clone())
                    .or_default()
                    .insert(surfaces::descriptor(&word()).unwrap_or(0) & !MAPPED, word())
            }
            "usemap" => state.default_map = word(),
            _ => return false,
        }
        true
    }

    fn view_statement(&mut self, keyword: &str, arguments: &mut Arguments) -> Result<bool> {
        let is_set = |word: &str| word.eq_ignore_ascii_case("spot") || text::number(word).is_ok_and(|flag| flag != 0.0);
        let model = &mut self.model;
        match keyword {
            "start" | "camera" => {
                let number = if keyword == "start" { 1 } else { arguments.number().unwrap_or(0.0) as usize };
                let (first, pan_first) = (model.first_view(), keyword == "start" || self.state.pan_first);
                let ordered = |angles: DVec3| if pan_first { dvec3(angles.y, angles.x, angles.z) } else { angles };
                let (position, angles) = (
                    arguments.triple(first.placing.position),
                    ordered(arguments.triple(ordered(first.placing.angles))),
                );
                // VR-386 put the tilt first here too. No world means to start upside down.
                let is_swapped = keyword == "start" && angles.x.to_radians().cos() < -1e-9;
                let angles = if is_swapped { ordered(angles) } else { angles };
                let Some(view) = model.views.get_mut(number.wrapping_sub(1)) else {
                    bail!("cameras are numbered from 1 to 10")
                };
                *view = Some(View {
                    placing: Placing { position, angles },
                    zoom: arguments.number().unwrap_or(first.zoom),
                });
            }
            "ambient" => model.ambient = arguments.number().unwrap_or(model.ambient),
            "light" => {
                model.lights[0] =
                    Light { position: arguments.point(), is_directional: is_set(arguments.word()), parent: None }
            }
            "mlight" => {
                let (position, is_directional, strength) =
                    (arguments.point(), is_set(arguments.word()), arguments.number().unwrap_or(0.0));
                self.model.lights[1] = Light { position, is_directional, parent: self.node(arguments.named().1).ok() };
                self.model.second_strength = strength;
            }
            "skycolor" | "groundcolor" | "screencolor" => {
                let part = usize::from(keyword == "groundcolor") + 2 * usize::from(keyword == "screencolor");
                model.backdrop[part] = surfaces::descriptor(arguments.word()).map_or(model.backdrop[part], usize::from);
            }
            "options" => {
                let letters = arguments.word();
                let (turn_on, has) =
                    (letters.starts_with(char::is_uppercase), |letter| letters.to_lowercase().contains(letter));
                model.has_horizon = if has('h') { turn_on } else { model.has_horizon };
                self.state.pan_first = if has('a') { turn_on } else { self.state.pan_first };
            }
            "attachview" => self.model.view_parent = Some(self.node(arguments.word())?),
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn split_statement(&mut self, keyword: &str, arguments: &mut Arguments) -> Result<bool> {
        match keyword {
            "split" | "splitpt" => {
                let point = metres(arguments.point());
                let normal = match keyword {
                    "split" => metres(arguments.triple(DVec3::ZERO)),
                    _ => (metres(arguments.point()) - point).cross(metres(arguments.point()) - point),
                };
                if normal == DVec3::ZERO {
                    bail!("this split has no normal");
                }
                self.state.split = Some(self.model.splits.len());
                self.model.splits.push(Split { point, normal });
            }
            "endsplits" => self.state.split = None,
            "area" => {
                self.model.areas.push(Area { point: metres(arguments.point()), name: arguments.word().to_owned() })
            }
            _ => return Ok(false),
        }
        Ok(true)
    }
}
