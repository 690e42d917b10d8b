//! The real window, under Xvfb.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use farside::scene::CameraPath;

use crate::commands::{farside, succeed};
use crate::common::*;

/// Only a failure ever waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

fn room(colour: &str) -> String {
    format!(
        "version = 1\n[materials.m]\ncolour = '{colour}'\n[[room]]\nname = 'a'\nrect = [-9, -9, 9, 9]\nwall = 'm'\n[[camera]]\nname = 'c'\npose = [0, 1.55, 0, 0, 0]"
    )
}

/// The program in a window on an X server of its own.
struct Desktop {
    window: Running,
    messages: mpsc::Receiver<String>,
    display: String,
    folder: Folder,
    _servers: Vec<Running>,
}

fn x_server() -> (Running, String) {
    let mut server = Command::new("Xvfb")
        .args(["-displayfd", "1", "-nolisten", "tcp", "-noreset"])
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let number = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    (Running(server), format!(":{number}"))
}

impl Desktop {
    fn on_x11(layout: &str) -> Self {
        let (server, display) = x_server();
        assert!(Command::new("setxkbmap").args(["-display", &display, layout]).status().unwrap().success());
        let desktop = Self::start(Folder::new(), &[("DISPLAY", &display)], &display, vec![server]);
        desktop.xdotool("search --sync --name splits.exact windowfocus --sync");
        desktop
    }

    fn start(folder: Folder, variables: &[(&str, &str)], display: &str, servers: Vec<Running>) -> Self {
        folder.write("a.toml", room("#ff0000"));
        let mut window = farside(&folder, "a.toml --size 320x200 --light off")
            .envs(variables.iter().copied())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let ((sender, messages), stderr) = (mpsc::channel(), BufReader::new(window.stderr.take().unwrap()));
        std::thread::spawn(move || stderr.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self { window: Running(window), messages, display: display.to_owned(), folder, _servers: servers }
    }

    #[track_caller]
    fn expect(&self, wanted: &str) {
        let message = self.messages.recv_timeout(PATIENCE);
        assert!(message.as_ref().is_ok_and(|line| line.contains(wanted)), "expected {wanted:?}, not {message:?}");
    }

    #[track_caller]
    fn xdotool(&self, line: &str) {
        let mut command = Command::new("timeout");
        command.args([&PATIENCE.as_secs().to_string(), "xdotool"]).args(line.split(' ')).env("DISPLAY", &self.display);
        assert!(command.stdout(Stdio::null()).status().unwrap().success(), "xdotool {line}");
    }

    /// Where the eye goes, from the start of a recording to its end. 27 is the key in the place of R.
    fn walk(&self, keys: &str, file: &str) -> farside::glam::DVec3 {
        self.xdotool(&format!("key 27 {keys} key 27"));
        self.expect(file);
        let frames = CameraPath::load(self.folder.path(file)).unwrap().frames;
        frames[frames.len() - 1].1.position - frames[0].1.position
    }
}

#[test]
#[ignore = "needs Xvfb, setxkbmap and xdotool"]
fn keys_go_by_their_place_in_any_layout_and_none_sticks_when_the_focus_leaves() {
    for layout in ["fr", "ru"] {
        let desktop = Desktop::on_x11(layout);
        // 10, 25 and 33 are in the places of 1, W and P.
        assert!(desktop.walk("keydown 25 sleep 0.5 keyup 25", "farside-0001.csv").z < -0.1);
        desktop.xdotool("key 10 33 search --sync --name splits.off..farthest..portals.off..light.off.$");

        desktop.xdotool("keydown 39 sleep 0.2 search --maxdepth 0 --name .* windowfocus sleep 0.2 keyup 39");
        desktop.xdotool("search --name farside windowfocus --sync");
        assert_eq!(desktop.walk("sleep 0.4", "farside-0002.csv").length(), 0.0);
    }
}

#[test]
#[ignore = "needs Xvfb, Weston and xdotool"]
fn under_wayland_keys_work_and_the_wheel_zooms_the_same_way() {
    let ((server, display), folder) = (x_server(), Folder::new());
    let runtime = folder.path("").display().to_string();
    let mut weston = Command::new("weston");
    weston.args([
        "--backend=x11-backend.so",
        "--shell=kiosk-shell.so",
        "--use-pixman",
        "--no-config",
        "--socket=test",
        "--width=320",
        "--height=200",
    ]);
    let weston = Running(
        weston.env("DISPLAY", &display).env("XDG_RUNTIME_DIR", &runtime).stderr(Stdio::null()).spawn().unwrap(),
    );
    let mut waits = (0..1200).map(|_| std::thread::sleep(Duration::from_millis(50)));
    assert!(waits.any(|()| folder.path("test").exists()));
    let desktop = Desktop::start(
        folder,
        &[("WAYLAND_DISPLAY", "test"), ("XDG_RUNTIME_DIR", &runtime)],
        &display,
        vec![weston, server],
    );
    desktop.xdotool("search --sync --class Weston windowfocus --sync mousemove 100 100");

    // Keys are lost until its window is up.
    let red_in_screenshot = || {
        let mut tries = (0..20).map(|_| desktop.xdotool("key i"));
        let message = tries.find_map(|()| desktop.messages.recv_timeout(Duration::from_secs(3)).ok()).unwrap();
        let image = image::open(desktop.folder.path(message.strip_prefix("saved ").unwrap())).unwrap().into_rgb8();
        image.pixels().filter(|pixel| pixel.0 == [255, 0, 0]).count()
    };
    let before = red_in_screenshot();
    desktop.xdotool("click 4 sleep 0.2 click 4 sleep 0.2");
    assert!(before > 0 && red_in_screenshot() > before);
    assert!(desktop.walk("keydown 25 sleep 0.5 keyup 25", "farside-0001.csv").z < -0.1);
}

#[test]
#[ignore = "needs Xvfb"]
fn the_benchmark_times_the_window_with_and_without_overlap() {
    let ((_server, display), folder) = (x_server(), Folder::new());
    let output = farside(&folder, "bench planks --window --frames 8 --passes 1 --size 160x90 --json")
        .env("DISPLAY", display)
        .output()
        .unwrap();
    let runs = serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()["runs"].clone();
    assert_eq!([&runs[0]["screen"], &runs[1]["screen"]], ["window", "window-in-turn"]);
    assert_eq!(runs[0]["frames"], 8);
}

#[test]
#[ignore = "needs Xvfb, setxkbmap and xdotool"]
fn keys_move_record_and_take_screenshots_and_the_level_reloads() {
    let mut desktop = Desktop::on_x11("us");
    let (folder, expect, xdotool) = (&desktop.folder, |wanted| desktop.expect(wanted), |line| desktop.xdotool(line));
    let screenshot = |name| {
        xdotool("key i");
        expect(name);
        let image = image::open(folder.path(name)).unwrap().into_rgb8();
        (image.width(), image.get_pixel(image.width() / 2, image.height() / 2).0)
    };

    xdotool("search --sync --name splits.exact windowfocus --sync key 1 p");
    xdotool("search --sync --name splits.off.*portals.off");
    assert_eq!(screenshot("farside-0001.png"), (320, [255, 0, 0]));
    xdotool("key r keydown w sleep 1 keyup w key r");
    expect("farside-0001.csv");
    let walk = CameraPath::load(folder.path("farside-0001.csv")).unwrap().frames;
    assert!(walk[walk.len() - 1].1.position.z < -0.1);
    succeed(folder, "bench a.toml --path farside-0001.csv --size 16x16");

    folder.write("a.toml", room("green"));
    expect("a.toml:3:");
    assert_eq!(screenshot("farside-0002.png"), (320, [255, 0, 0]), "the last good level stays");
    folder.write("part.obj", "v 0 0");
    folder.write("a.toml", room("#0000ff") + "\n[[object]]\nfile = 'part.obj'");
    expect("part.obj:1:");
    folder.write("part.obj", "v 0 0 5\np 1");
    xdotool("search --name farside windowsize --sync 400 300");
    expect("reloaded");
    assert_eq!(screenshot("farside-0003.png"), (400, [0, 0, 255]));
    xdotool("key Escape");
    assert!(desktop.window.0.wait().unwrap().success());
}
