//! Tells a world's statements apart, and does those on surfaces, views, light and splits.

use std::collections::HashMap;

use glam::{DVec3, dvec3};

use super::arguments::Arguments;
use super::model::{Light, Placing, View, metres};
use super::surfaces::{self, MAPPED, Palette};
use super::wld::Reader;
use crate::error::{Result, bail};
use crate::read::text;
use crate::scene::{Area, Split};

/// Statements for DOS hardware, for REND386's own viewer, or that it stored and never used. Floors are among them,
/// since walking here follows the polygons themselves.
const PASSED_OVER: &str = "videodev mousedev headdev glovedev ptrdev switchdev glovecursor ptrcursor segaport \
    switchport pgloveport pglovetime worldscale eyespacing screendist screenwidth convergence stereoset stereotype \
    stereoleft stereoright window viewframe frame pause savepcx version key control title hither yon stepsize \
    anglestep flymode floormode screenclear floor floorpts ceiling ceilingpts visfrom passage";

impl Reader<'_> {
    pub(super) fn statement(&mut self, keyword: &str, rest: &str) -> Result<()> {
        let rest = &rest.split('=').map(str::trim).collect::<Vec<_>>().join("=");
        let arguments = &mut Arguments::new(rest);
        match keyword {
            "object" | "fixedobj" => self.object(arguments, keyword == "fixedobj")?,
            "polyobj" | "polyobj2" => self.polygon(arguments, keyword == "polyobj2")?,
            "figure" => self.figure(arguments)?,
            "segment" => self.segment(arguments)?,
            "addrep" => self.add_detail(arguments)?,
            "position" | "rotate" | "attach" | "detach" | "depthtype" => self.change(keyword, arguments)?,
            "task" => self.task(arguments)?,
            "animation" | "state" | "do" | "if" => self.animation(keyword, &rest.to_lowercase())?,
            "loadpath" => arguments.word().clone_into(&mut self.load_path),
            "palette" => {
                let path = self.find(arguments.word(), "")?;
                self.model.palette = Palette::read(&self.store.bytes(&path)?).map_err(|error| error.in_file(&path))?;
            }
            _ if self.surface_statement(keyword, arguments) || self.view_statement(keyword, arguments)? => {}
            _ if self.split_statement(keyword, arguments)?
                || PASSED_OVER.split_whitespace().any(|known| known == keyword) => {}
            _ => self.unknown.add(keyword),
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
                let ambient = (number != 1).then_some(model.ambient);
                let Some(view) = model.views.get_mut(number.wrapping_sub(1)) else {
                    bail!("cameras are numbered from 1 to 10")
                };
                *view = Some(View {
                    placing: Placing { position, angles },
                    zoom: arguments.number().unwrap_or(first.zoom),
                    ambient,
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
                self.model.splits.push(Split { point, normal, takes_polygons: false });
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
