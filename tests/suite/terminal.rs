//! The viewer in a pseudo-terminal, with a terminal emulator at the other end.

use std::fs::File;
use std::io::{Read, Write};
use std::process::{Child, Command};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use base64::Engine;
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, LocalModes, Winsize};

use crate::common::*;

/// Only a failure ever waits this long.
const PATIENCE: Duration = Duration::from_secs(60);
const LEVEL: &str = "version = 1
[materials]\nred = { colour = '#ff0000' }\nblue = { colour = '#0000ff' }
[[room]]\nname = 'red room'\nrect = [-2, -2, 2, 2]\nwall = 'red'
[[room]]\nname = 'blue room'\nrect = [-1, 2, 1, 4]\nwall = 'blue'
[tour]\nstops = [[0, 0, 1.55, 1.5, 0, 0], [99, 0, 1.55, 1.4, 0, 0]]\ncue = [{ caption = 'Welcome to the red room' }]";

struct Terminal {
    program: Child,
    line: File,
    output: Receiver<Vec<u8>>,
    emulator: vt100::Parser,
    all: Vec<u8>,
    /// What it says that it can do.
    abilities: &'static str,
    /// Whether it tells where its cursor is, which lets the next frame come.
    answers: bool,
    answered: [usize; 2],
    _folder: Folder,
}

fn count(bytes: &[u8], wanted: &str) -> usize {
    memchr::memmem::find_iter(bytes, wanted).count()
}

impl Terminal {
    fn start(options: &str, abilities: &'static str) -> Self {
        let (folder, line) =
            (Folder::new(), pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap());
        pty::unlockpt(&line).unwrap();
        termios::tcsetwinsize(&line, Winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 }).unwrap();
        let far_end = || {
            File::from(
                pty::ioctl_tiocgptpeer(&line, OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap(),
            )
        };
        let program = Command::new("setsid")
            .args(["--ctty", env!("CARGO_BIN_EXE_farside"), "--light", "off"])
            .arg(folder.write("a.toml", LEVEL))
            .args(options.split_whitespace())
            .env_clear()
            .stdin(far_end())
            .stdout(far_end())
            .stderr(far_end())
            .spawn()
            .unwrap();
        let (line, (sender, output)) = (File::from(line), mpsc::channel());
        let (mut reader, mut bytes) = (line.try_clone().unwrap(), [0; 1 << 16]);
        std::thread::spawn(move || {
            while reader.read(&mut bytes).is_ok_and(|count| count > 0 && sender.send(bytes[..count].to_vec()).is_ok()) {
            }
        });
        let emulator = vt100::Parser::new(24.try_into().unwrap(), 80.try_into().unwrap(), 0);
        Self {
            program,
            line,
            output,
            emulator,
            all: Vec::new(),
            abilities,
            answers: true,
            answered: [0; 2],
            _folder: folder,
        }
    }

    fn send(&mut self, text: &str) {
        _ = self.line.write_all(text.as_bytes());
    }

    fn listen(&mut self, time: Duration) {
        if let Ok(bytes) = self.output.recv_timeout(time) {
            self.emulator.process(&bytes);
            self.all.extend(bytes);
        }
        for (kind, (question, answer)) in [("\x1b[c", self.abilities), ("\x1b[6n", "\x1b[1;1R")].into_iter().enumerate()
        {
            if count(&self.all, question) > self.answered[kind] && (kind == 0 || self.answers) {
                self.answered[kind] += 1;
                self.send(answer);
            }
        }
    }

    #[track_caller]
    fn until(&mut self, keys: &str, holds: impl Fn(&Self) -> bool) {
        let start = Instant::now();
        while !holds(self) {
            assert!(start.elapsed() < PATIENCE, "it shows:\n{}", self.emulator.screen().contents());
            self.send(keys);
            self.listen(Duration::from_millis(30));
        }
    }

    #[track_caller]
    fn expect(&mut self, text: &str) {
        self.until("", |terminal| terminal.emulator.screen().contents().contains(text));
    }

    fn shows(&self, [row, column]: [u16; 2], [red, green, blue]: [u8; 3]) -> bool {
        let cell = self.emulator.screen().cell(row, column);
        cell.is_some_and(|cell| cell.contents() == "▀" && cell.fgcolor() == vt100::Color::Rgb(red, green, blue))
    }

    #[track_caller]
    fn expect_restored(mut self) {
        self.until("", |terminal| !terminal.emulator.screen().alternate_screen());
        assert!(self.program.wait().unwrap().success());
        let screen = self.emulator.screen();
        assert!(!screen.hide_cursor() && screen.mouse_protocol_mode() == vt100::MouseProtocolMode::None);
        assert!(termios::tcgetattr(&self.line).unwrap().local_modes.contains(LocalModes::ECHO | LocalModes::ICANON));
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        _ = self.program.kill();
        _ = self.program.wait();
    }
}

const PLAIN: &str = "\x1b[?62;22c";

#[test]
fn with_no_display_it_tours_walks_and_resizes_in_half_blocks_and_ctrl_c_restores_the_terminal() {
    let mut terminal = Terminal::start("", PLAIN);
    terminal.expect("Welcome to the red room");
    terminal.until("", |terminal| terminal.shows([10, 40], [255, 0, 0]));
    terminal.send("1");
    terminal.expect("splits off");
    // That is the key in the place of S, on a Russian keyboard.
    terminal.until("ы", |terminal| terminal.emulator.screen().contents().contains("blue room (walk)"));

    termios::tcsetwinsize(&terminal.line, Winsize { ws_row: 40, ws_col: 120, ws_xpixel: 0, ws_ypixel: 0 }).unwrap();
    terminal.emulator.screen_mut().set_size(40.try_into().unwrap(), 120.try_into().unwrap());
    terminal.until("s", |terminal| terminal.shows([18, 119], [0, 0, 255]));
    terminal.send("vv");
    terminal.expect("one colour for each sector");
    terminal.send("h");
    terminal.expect("Getting about");
    terminal.send("\x03");
    terminal.expect_restored();
}

#[test]
fn kitty_gets_a_png_and_a_signal_restores_the_terminal() {
    let mut terminal = Terminal::start("--terminal", "\x1b_Gi=31;OK\x1b\\\x1b[6;10;5t\x1b[?62c");
    terminal.expect("Welcome");
    let text = String::from_utf8_lossy(&terminal.all).into_owned();
    let first = text.split("a=T,f=100").nth(1).unwrap().split("\x1b\\\x1b[").next().unwrap();
    let data: String = first.split("\x1b\\").map(|chunk| chunk.split_once(';').unwrap().1).collect();
    let image =
        image::load_from_memory(&base64::engine::general_purpose::STANDARD.decode(data).unwrap()).unwrap().into_rgb8();
    assert_eq!((image.dimensions(), image.get_pixel(200, 100).0), ((400, 200), [255, 0, 0]));
    Command::new("sh").args(["-c", &format!("kill {}", terminal.program.id())]).status().unwrap();
    terminal.expect_restored();
}

#[test]
fn sixels_come_no_faster_than_the_terminal_takes_them() {
    let mut terminal = Terminal::start("", "\x1b[6;10;5t\x1b[?62;4c");
    terminal.answers = false;
    terminal.until("", |terminal| count(&terminal.all, "\x1b[6n") == 1);
    // A whole band of the register that is pure red.
    assert!(
        count(&terminal.all, "\"1;1;400;198") == 1
            && count(&terminal.all, "#210;2;100;0;0") == 1
            && count(&terminal.all, "#210!400~") > 5
    );
    (0..5).for_each(|_| terminal.listen(Duration::from_millis(40)));
    assert_eq!(count(&terminal.all, "\x1bP"), 1);
    terminal.answers = true;
    terminal.until("", |terminal| count(&terminal.all, "\x1bP") > 2);
    terminal.send("\x1b");
    terminal.expect_restored();
}
