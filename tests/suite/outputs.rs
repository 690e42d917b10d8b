//! What `render` and `bench` make for servers, slides and reports.

use image::RgbaImage;

use crate::commands::{farside, run, succeed};
use crate::common::*;

const TRIANGLE: &str = "v 0 0 0\nv 4 0 0\nv 0 2 0\nf 1 2 3\n";

fn open(folder: &Folder, name: &str) -> RgbaImage {
    image::open(folder.path(name)).unwrap().into_rgba8()
}

/// The columns and the rows that hold anything but a clear background.
fn extent(image: &RgbaImage) -> [std::ops::RangeInclusive<u32>; 2] {
    let solid = || image.enumerate_pixels().filter(|(.., pixel)| pixel[3] > 0).map(|(x, y, _)| [x, y]);
    [0, 1].map(|axis| solid().map(|at| at[axis]).min().unwrap()..=solid().map(|at| at[axis]).max().unwrap())
}

#[test]
fn many_models_get_a_picture_each_and_a_bad_one_only_sets_the_status() {
    let folder = Folder::new();
    ["in/a.obj", "in/b.obj", "other/a.obj"].into_iter().for_each(|name| _ = folder.write(name, TRIANGLE));
    folder.write("in/bad.obj", "v 1 2");
    folder.write("in/notes.txt", "not a model");
    let (status, _, messages) = run(&folder, "render in other/a.obj planks --size 40x30 -o out/");
    assert!(status == 1 && messages.contains("bad.obj:1:") && messages.contains("1 of 5"), "{messages}");
    let mut names: Vec<_> = folder.path("out").read_dir().unwrap().map(|entry| entry.unwrap().file_name()).collect();
    names.sort();
    assert_eq!(names, ["a.obj-2.png", "a.obj.png", "b.png", "planks.png"]);
    succeed(&folder, "render in/b.obj --size 40x30 -o alone.png");
    assert!(open(&folder, "alone.png") == open(&folder, "out/b.png"));
}

#[test]
fn no_models_picture_replaces_anothers_texture() {
    let folder = Folder::new();
    folder.write("a.obj", TRIANGLE);
    folder.write("b.obj", format!("mtllib b.mtl\nusemtl m\n{TRIANGLE}"));
    folder.write("b.mtl", "newmtl m\nmap_Kd a.png");
    folder.write("a.png", png(&[u32::MAX]));
    folder.write("b.png", png(&[u32::MAX]));
    assert_eq!(run(&folder, "render a.obj b.obj --size 40x30 --threads 1 -o ./").0, 1);
    assert_eq!([open(&folder, "a.png").width(), open(&folder, "b.png").width()], [1, 40]);
}

#[test]
fn a_named_view_fills_the_frame_from_that_side() {
    let folder = Folder::new();
    folder.write("a.obj", TRIANGLE);
    for (view, has_its_corner_on_the_left) in
        [("front", true), ("back", false), ("front --ortho", true), ("FRONT --fov 100", true)]
    {
        succeed(&folder, &format!("render a.obj --camera {view} --size 200x200 --background none -o a.png"));
        let image = open(&folder, "a.png");
        let [columns, rows] = extent(&image);
        assert!(
            columns.start().abs_diff(6) <= 1 && columns.end().abs_diff(193) <= 1 && rows.start().abs_diff(53) <= 1,
            "{view}: {columns:?} {rows:?}"
        );
        assert_eq!(image.get_pixel(20, 70)[3] == 255, has_its_corner_on_the_left, "{view}");
    }
}

#[test]
fn without_perspective_the_far_end_of_a_box_is_as_large_as_the_near() {
    let folder = Folder::new();
    let cards = [-9, 9].map(|z| format!("[[object]]\nshape = 'card'\nsize = [9, 9, 0]\nat = [{z}, 0, {z}]\n"));
    folder.write("a.toml", format!("version = 1\n{}", cards.concat()));
    succeed(&folder, "render a.toml --camera front --ortho --size 200x100 --background none -o a.png");
    let image = open(&folder, "a.png");
    let height_at = |x| (0..100).filter(|&y| image.get_pixel(x, y)[3] > 127).count();
    assert!(height_at(20) > 50 && height_at(20) == height_at(180));
}

#[test]
fn a_clear_background_has_true_alpha_at_edges_and_in_glass() {
    let folder = Folder::new();
    for (opacity, most) in [(1.0, 255), (0.5, 127)] {
        let card = "[[object]]\nshape = 'card'\nturn = [0, 0, 20]\nmaterial = 'm'";
        folder.write(
            "a.toml",
            format!("version = 1\nmaterials.m = {{ colour = '#ff8000', opacity = {opacity} }}\n{card}"),
        );
        succeed(&folder, "render a.toml --camera front --light off --size 60x60 --background none -o a.png");
        let image = open(&folder, "a.png");
        assert!(image.get_pixel(0, 0)[3] == 0 && image.get_pixel(30, 30)[3].abs_diff(most) <= 1);
        assert!(image.pixels().filter(|pixel| (20..most - 20).contains(&pixel[3])).count() > 40);
        assert!(
            image
                .pixels()
                .filter(|pixel| pixel[3] > 20)
                .all(|pixel| pixel[0] > 240 && pixel[1].abs_diff(128) < 12 && pixel[2] < 12)
        );
    }
}

#[test]
fn a_turntable_goes_to_standard_output_as_video() {
    let folder = Folder::new();
    let video = farside(&folder, "render planks --turntable --frames 4 --size 33x21 --background ff0000 -o -")
        .output()
        .unwrap()
        .stdout;
    let (header, frames) = video.split_at(video.iter().position(|&byte| byte == b'\n').unwrap() + 1);
    assert!(header.starts_with(b"YUV4MPEG2 W33 H21 F30:1 "));
    let frames: Vec<&[u8]> = frames.chunks(6 + 33 * 21 + 2 * 17 * 11).collect();
    assert!(frames.len() == 4 && frames.iter().all(|frame| frame.starts_with(b"FRAME\n")) && frames[0] != frames[1]);
    // Red, in BT.601.
    assert_eq!([6, 6 + 33 * 21, 6 + 33 * 21 + 17 * 11].map(|at| frames[3][at]), [82, 90, 240]);
}

#[test]
fn a_poster_is_larger_than_a_frame_and_has_no_seam() {
    let folder = Folder::new();
    folder.write("a.obj", "v 0 0 0\nv 90 0 0\nv 90 3 0\nf 1 2 3\n");
    succeed(&folder, "render a.obj --camera front --size 9000x330 --background none -o a.png");
    let image = open(&folder, "a.png");
    let heights: Vec<u32> = (300..8700).map(|x| (0..330).map(|y| u32::from(image.get_pixel(x, y)[3])).sum()).collect();
    assert!(heights.windows(2).all(|pair| pair[0] <= pair[1] && pair[1] - pair[0] < 70) && heights[8000] > 255 * 256);
    assert_eq!(run(&folder, "render a.obj --size 9000x9 -o a.gif").0, 2);
}

#[test]
fn captions_labels_and_steps_are_written_unless_they_are_switched_off() {
    let folder = Folder::new();
    let tour = "[tour]\nstops = [[0, 1, 1, 1, 0, 0], [2, 2, 1, 1, 0, 0]]\ncue = [{ at = 1, caption = 'Words' }]";
    folder.write("a.toml", format!("version = 1\n[[room]]\nname = 'a'\nrect = [0, 0, 4, 4]\n{tour}"));
    let has_words = |options: &str| {
        let [with, without] = ["on", "off"].map(|captions| {
            succeed(&folder, &format!("render {options} --captions {captions} --size 320x180 -o a.png"));
            open(&folder, "a.png")
        });
        with != without
    };
    assert_eq!(
        ["a.toml --camera tour", "a.toml --camera tour --time 1.5", "planks --wipe off"].map(has_words),
        [false, true, true]
    );

    succeed(&folder, "render puzzle-1 --step all --size 320x180 -o steps/");
    succeed(&folder, "render puzzle-1 --step 2 --size 320x180 -o second.png");
    assert!(
        open(&folder, "second.png") == open(&folder, "steps/0001.png")
            && open(&folder, "second.png") != open(&folder, "steps/0002.png")
    );
    assert!(run(&folder, "render puzzle-1 --step 999 -o a.png").2.contains("has only"));
}

#[test]
fn saved_results_stand_side_by_side_and_only_the_same_work_is_compared() {
    let folder = Folder::new();
    let save = |name: &str, processor: &str, size: &str, mean_ms: f64| {
        let run = format!(
            r#""splits": "exact", "portals": true, "trim": true, "light": true, "filter": "nearest", "size": "{size}",
            "threads": {}, "simd": "neon", "mean_ms": {mean_ms}"#,
            name.len()
        );
        folder.write(
            name,
            format!(r#"{{"format": 1, "level": "maze", "poses": 4, "processor": "{processor}", "runs": [{{{run}}}]}}"#),
        );
    };
    save("old.json", "<b>Slow", "32x20", 6.0);
    save("newer.json", "Quick", "32x20", 2.0);
    save("large.json", "Quick", "64x40", 9.0);
    let table = succeed(&folder, "bench --saved old.json large.json newer.json --report all.html");
    let ending = |name: &str| table.lines().find(|line| line.contains(name)).unwrap().split_whitespace().last();
    assert_eq!(["old.json", "newer.json", "large.json"].map(ending), [Some("1.00x"), Some("3.00x"), Some("-")]);
    let page = std::fs::read_to_string(folder.path("all.html")).unwrap();
    assert!(page.contains("&lt;b&gt;Slow") && page.contains("3.00x"));
}
