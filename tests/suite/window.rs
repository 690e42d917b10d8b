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

fn level(colour: &str) -> String {
    format!(
        "version = 1\n[materials.m]\ncolour = '{colour}'\n[[room]]\nname = 'a'\nrect = [-9, -9, 9, 9]\nwall = 'm'\n[[camera]]\nname = 'c'\npose = [0, 1.55, 0, 0, 0]"
    )
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn keys_move_record_and_take_screenshots_and_the_level_reloads() {
    let mut server = Running(
        Command::new("Xvfb")
            .args(["-displayfd", "1", "-nolisten", "tcp"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap(),
    );
    let display = format!(":{}", BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap());
    let folder = Folder::new();
    folder.write("a.toml", level("#ff0000"));
    let mut window = Running(
        farside(&folder, "a.toml --size 320x200 --light off")
            .env("DISPLAY", &display)
            .stderr(Stdio::piped())
            .spawn()
            .unwrap(),
    );
    let (sender, messages) = mpsc::channel();
    let stderr = BufReader::new(window.0.stderr.take().unwrap());
    std::thread::spawn(move || stderr.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
    let expect = |wanted: &str| {
        assert!(messages.recv_timeout(PATIENCE).is_ok_and(|line| line.contains(wanted)), "expected {wanted:?}")
    };
    let xdotool = |line: &str| {
        let status = Command::new("timeout")
            .args([&PATIENCE.as_secs().to_string(), "xdotool"])
            .args(line.split(' '))
            .env("DISPLAY", &display)
            .stdout(Stdio::null())
            .status();
        assert!(status.unwrap().success(), "xdotool {line}");
    };
    let screenshot = |name: &str| {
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
    succeed(&folder, "bench a.toml --path farside-0001.csv --size 16x16");

    folder.write("a.toml", level("green"));
    expect("a.toml:3:");
    assert_eq!(screenshot("farside-0002.png"), (320, [255, 0, 0]), "the last good level stays");
    folder.write("part.obj", "v 0 0");
    folder.write("a.toml", level("#0000ff") + "\n[[object]]\nfile = 'part.obj'");
    expect("part.obj:1:");
    folder.write("part.obj", "v 0 0 5\np 1");
    xdotool("search --name farside windowsize --sync 400 300");
    expect("reloaded");
    assert_eq!(screenshot("farside-0003.png"), (400, [0, 0, 255]));
    xdotool("key Escape");
    assert!(window.0.wait().unwrap().success());
}
