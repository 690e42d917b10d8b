//! A view as a few named values, such as a link can hold.

use std::collections::BTreeMap;

use super::Viewer;
use super::action::Action;
use super::lab::Lab;
use crate::error::{Error, Result};
use crate::render::Settings;
use crate::scene::{Camera, NamedCamera, Pose, Splits, View};
use crate::teach::Lesson;

/// Names and values. What is as usual is left out.
pub type Link = BTreeMap<String, String>;

impl Viewer {
    /// What [`follow`](Self::follow) needs to show the same again, in the same level.
    pub fn link(&self) -> Link {
        let (camera, settings, lesson) = (self.pilot.camera(), &self.settings, &self.lesson);
        let rounded = |number: f64| (number * 1e4).round() / 1e4;
        let pose = |Pose { position, yaw, pitch, roll }| {
            Pose { position: position.map(rounded), yaw: rounded(yaw), pitch: rounded(pitch), roll: rounded(roll) }
                .to_string()
        };
        let on = |is_on: bool| is_on.then(|| "on".to_owned());
        let values = [
            ("camera", (!self.pilot.is_touring()).then(|| pose(camera.pose))),
            ("fov", (camera.fov != Camera::from(camera.pose).fov).then(|| rounded(camera.fov).to_string())),
            ("time", (self.is_animated || self.pilot.is_touring()).then(|| rounded(settings.time).to_string())),
            ("stopped", on(self.is_stopped)),
            ("splits", (settings.splits != Splits::default()).then(|| settings.splits.name().to_owned())),
            ("portals", (!settings.portals).then(|| "off".to_owned())),
            ("light", (!settings.light).then(|| "off".to_owned())),
            ("view", (lesson.view != View::Plain).then(|| lesson.view.name().to_owned())),
            ("wipe", lesson.wipe.map(|(splits, _)| splits.name().to_owned())),
            ("errors", on(lesson.errors)),
            ("slowly", on(lesson.progress.is_some())),
            ("freeze", lesson.frozen.map(|frozen| pose(frozen.pose))),
            ("lab", self.lab.as_ref().map(|lab| lab.name().to_owned())),
        ];
        values.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).collect()
    }

    /// Shows what a [`link`](Self::link) says. A camera may be named too.
    ///
    /// # Errors
    /// If a value makes no sense.
    pub fn follow(&mut self, link: &Link) -> Result<()> {
        let value = |name: &str| link.get(name).map(String::as_str);
        let strange = |name: &str| Error::new(format!("the link's {name} makes no sense"));
        let number = |name: &str| {
            let read = |word: &str| word.parse().ok().and_then(|number| crate::limits::check_number(number).ok());
            value(name).map(|word| read(word).ok_or_else(|| strange(name))).transpose()
        };
        let order = |name: &str| {
            let read = |word| Splits::ALL.into_iter().find(|splits| splits.name() == word);
            value(name).map(|word| read(word).ok_or_else(|| strange(name))).transpose()
        };
        let view = View::ALL.into_iter().find(|view| view.name() == value("view").unwrap_or("plain"));

        let world = self.level.world.clone();
        if let Some(word) = value("camera") {
            let mut named = world.viewpoint(word, self.aspect())?;
            named.camera.fov = number("fov")?.unwrap_or(named.camera.fov);
            named.camera.check()?;
            self.look_from(NamedCamera {
                name: if word.contains(',') { "link".to_owned() } else { named.name },
                ..named
            });
        }
        for opener in [Action::Stepper, Action::Editor] {
            if value("lab") == Some(Lab::name_of(opener)) && self.lab.as_ref().is_none_or(|lab| lab.opener() != opener)
            {
                self.act(opener);
            }
        }
        let is_editing = self.lab.as_ref().is_some_and(|lab| lab.opener() == Action::Editor);
        self.settings = Settings {
            splits: order("splits")?.unwrap_or(if is_editing { Splits::Classic } else { Splits::default() }),
            portals: value("portals") != Some("off"),
            light: value("light") != Some("off"),
            time: number("time")?.unwrap_or(0.0),
            ..self.settings
        };
        self.lesson = Lesson {
            view: view.ok_or_else(|| strange("view"))?,
            wipe: order("wipe")?.map(|splits| (splits, 0.5)),
            errors: value("errors").is_some(),
            progress: value("slowly").map(|_| 0.0),
            frozen: value("freeze")
                .map(|word| world.viewpoint(word, self.aspect()))
                .transpose()?
                .map(|named| named.camera),
            ..Lesson::default()
        };
        (self.is_stopped, self.drawn) = (value("stopped").is_some(), None);
        self.seek_contrast(value("camera").is_none());
        Ok(())
    }
}
