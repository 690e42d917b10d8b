//! The program, as a script runs it.

use std::process::{Command, Stdio};

use serde_json::Value;

use crate::common::*;

pub fn farside(folder: &Folder, line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_farside"));
    command
        .args(line.split_whitespace())
        .current_dir(folder.path(""))
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY")
        .env_remove("XDG_RUNTIME_DIR");
    command
}

/// The exit status, standard output and standard error.
pub fn run(folder: &Folder, line: &str) -> (i32, String, String) {
    let output = farside(folder, line).output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

#[track_caller]
pub fn succeed(folder: &Folder, line: &str) -> String {
    let (status, out, messages) = run(folder, line);
    assert_eq!(status, 0, "{line}: {messages}");
    out
}

#[track_caller]
fn json(folder: &Folder, line: &str) -> Value {
    serde_json::from_str(&succeed(folder, &format!("{line} --json"))).unwrap()
}

const PATH: &str = "x,y,z,yaw,pitch\n-0.4,1.6,7,0,-4\n0.4,1.6,-7,180,-4\n-5,9,8,-32,-45\n";

#[test]
fn render_writes_what_the_library_does_as_a_png_a_folder_or_a_gif() {
    let folder = Folder::new();
    folder.write("path.csv", PATH);
    let options = "slanted-wall --size 161x97 --light off --background 010203 --samples 1 --filter nearest";
    succeed(&folder, &format!("render {options} --camera -0.4,1.6,7,0,-4 -o one.png"));
    succeed(&folder, &format!("render {options} --path path.csv -o new/frames/"));
    succeed(&folder, &format!("render {options} --path path.csv -o walk.gif"));
    let pixels = |name| {
        image::open(folder.path(name))
            .unwrap()
            .into_rgb8()
            .pixels()
            .map(|rgb| u32::from_be_bytes([0, rgb[0], rgb[1], rgb[2]]))
            .collect::<Vec<_>>()
    };
    assert!(pixels("one.png") == render(&built_in("slanted-wall"), pose(-0.4, 1.6, 7.0, 0.0, -4.0), plain()).pixels);
    assert!(pixels("new/frames/0000.png") == pixels("one.png") && pixels("new/frames/0002.png") != pixels("one.png"));
    let gif = gif::DecodeOptions::new().read_info(std::fs::File::open(folder.path("walk.gif")).unwrap()).unwrap();
    assert_eq!(gif.into_iter().map(|frame| frame.unwrap().delay).collect::<Vec<_>>(), [3, 4, 3]);
}

#[test]
fn info_and_levels_describe_the_levels() {
    let folder = Folder::new();
    let info = json(&folder, "info three-rooms");
    assert_eq!((&info["sectors"], &info["portals"], &info["warnings"]), (&3.into(), &4.into(), &Value::Array(vec![])));
    succeed(&folder, "convert three-rooms rooms.lvl");
    assert_eq!(json(&folder, "info rooms.lvl")["triangles"], info["triangles"]);
    assert_eq!(succeed(&folder, "levels").lines().count(), farside::BUILT_IN.len());
    assert!(succeed(&folder, "completions bash").contains("--splits"));
}

#[test]
fn bench_sweeps_lists_and_writes_each_frame() {
    let folder = Folder::new();
    folder.write("path.csv", PATH);
    let results = json(
        &folder,
        "bench slanted-wall --path path.csv --passes 2 --size 32x20 --splits off,exact --threads 1,2 --csv t.csv --report t.html",
    );
    assert_eq!((results["frames"].as_u64(), results["runs"].as_array().unwrap().len()), (Some(6), 4));
    assert!(
        ["mean_ms", "median_ms", "p99_ms", "load_ms", "mean_polygons"]
            .iter()
            .all(|key| results[key].as_f64() > Some(0.0))
    );
    assert_eq!(std::fs::read_to_string(folder.path("t.csv")).unwrap().lines().count(), 1 + 4 * 6);
    assert_eq!(std::fs::read_to_string(folder.path("t.html")).unwrap().matches("<svg").count(), 3);
}

#[test]
fn a_baseline_in_format_1_is_read_and_can_fail_the_run() {
    let folder = Folder::new();
    let simd = farside::InstructionSet::default().name();
    let status = |mean_ms: f64, splits: &str| {
        let setup = format!(
            r#""splits": "exact", "portals": true, "trim": true, "light": true, "filter": "nearest", "size": "32x20", "threads": 1, "simd": "{simd}""#
        );
        folder.write("old.json", format!(r#"{{"format": 1, "level": "planks", "poses": 4, "processor": "", "runs": [{{{setup}, "mean_ms": {mean_ms}}}]}}"#));
        run(&folder, &format!("bench planks --frames 4 --size 32x20 --threads 1 --splits {splits} --baseline old.json --max-slowdown 10")).0
    };
    assert_eq!([status(1e9, "exact"), status(1e-9, "exact"), status(1e9, "off")], [0, 1, 1]);
    assert_eq!(status(1e9, "exact --sort mean"), 1);
    assert!(run(&folder, "bench planks --baseline old.json --csv ./old.json").2.contains("will not be replaced"));
    assert_eq!(run(&folder, "bench planks --csv x --report ./x").0, 2);
}

#[test]
fn compare_counts_each_order_and_keeps_names_as_text() {
    let folder = Folder::new();
    let name = if cfg!(unix) { "<b>&.toml" } else { "b&.toml" };
    folder.write(name, include_str!("../../levels/planks.toml"));
    let modes = json(&folder, &format!("compare {name} --camera front --size 100x60 -o worst.png --report page.html"))
        ["modes"]
        .clone();
    let column = |key: &str| [0, 1, 2].map(|mode| modes[mode][key].to_string());
    assert_eq!(
        (column("splits"), column("pixels")),
        (["\"off\"", "\"classic\"", "\"exact\""].map(String::from), ["6000"; 3].map(String::from))
    );
    assert!(modes[0]["wrong_pixels"].as_u64() > Some(10) && modes[2]["wrong_pixels"] == 0);
    assert!(image::open(folder.path("worst.png")).unwrap().width() > 300);
    let page = std::fs::read_to_string(folder.path("page.html")).unwrap();
    assert!(page.contains("&amp;.toml") && !page.contains(name) && page.contains("type=\"range\""));
}

#[test]
fn bad_input_is_status_1_and_bad_usage_is_2_and_neither_touches_the_output() {
    let folder = Folder::new();
    folder.write("bad.obj", "v 1 2 \x1b[31m");
    let output = folder.write("out.png", "kept");
    for (line, expected) in [
        ("render gone.obj", 1),
        ("render bad.obj", 1),
        ("render nowhere", 1),
        ("render planks --camera nobody", 1),
        ("render planks --path bad.obj", 1),
        ("render planks --camera 1,2,nan,4,5", 2),
        ("render planks --size 0x9", 2),
        ("render planks --size 99999x9", 2),
        ("render planks --fov inf", 2),
        ("render planks --splits off,exact", 2),
        ("render planks --splits best", 2),
    ] {
        let (status, out, messages) = run(&folder, &format!("{line} -o out.png"));
        assert_eq!((status, out.as_str()), (expected, ""), "{line}");
        assert!(!messages.contains('\x1b') && (status == 2 || messages.lines().count() == 1), "{messages}");
    }
    assert_eq!(std::fs::read_to_string(output).unwrap(), "kept");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let mut child = farside(&Folder::new(), "completions zsh")
        .current_dir(".")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr.len()), (Some(0), 0));
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_display_it_says_so_and_compares() {
    let (status, out, messages) = run(&Folder::new(), "planks --size 64x40");
    assert!(
        status == 0
            && out.contains("wrong pixels")
            && messages.contains("no display")
            && messages.contains("farside render planks")
    );
}
