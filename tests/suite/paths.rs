//! Camera paths as spreadsheets save them.

use farside::Pose;
use farside::glam::dvec3;
use farside::scene::CameraPath;

use crate::common::*;

const CLEAN: &str = "x,y,z,yaw,pitch\n1.5,2,-3.25,90,0\n4,5,6,-7.5,8\n";

#[test]
fn every_way_of_saving_gives_the_same_frames() {
    let expected = CameraPath {
        frames: vec![
            (0.0, Pose::new(dvec3(1.5, 2.0, -3.25), 90.0, 0.0)),
            (1.0 / 30.0, Pose::new(dvec3(4.0, 5.0, 6.0), -7.5, 8.0)),
        ],
    };
    let typed = [
        CLEAN,
        "x;y;z;yaw;pitch\n1,5;2;-3,25;90;0\n4;5;6;-7,5;8",
        "sep=;\nMy walk;;;;\n\nX;Y;Z;Yaw (deg);PITCH;\n;;;;\n1,5;2;-3,25;90;0;\n\n4;5;6;-7,5;8;\n;;;;\n",
        "note\tpitch\tyaw\tz\ty\tx\troll\nfirst\t0\t90\t-3.25\t2\t1.5\t\n\"a, b\"\t8\t-7.5\t6\t5\t4\t0\n",
        "\"x\",\"y\",\"z\",\"yaw\",\"pitch\"\n\"1,5\",2,\"-3,25\",90,0\n4, 5 ,+6,\"\u{2212}7,5\",8E0\n",
    ];
    let folder = Folder::new();
    for bytes in typed.map(Vec::from).into_iter().chain(as_editors_save(CLEAN)) {
        assert_eq!(
            CameraPath::load(folder.write("path.csv", &bytes)).unwrap(),
            expected,
            "{}",
            String::from_utf8_lossy(&bytes)
        );
    }
}

#[test]
fn a_fault_is_named_with_its_line() {
    for (text, expected) in [
        ("x,y,z,yaw\n1,2,3,4", "line 1: the header has no column pitch"),
        ("1,2,3,4,5", "no header was found"),
        ("x,y,z,yaw,pitch,X\n1,2,3,4,5,6", "two columns x"),
        ("title\nx,y,z,yaw,pitch\n\n\n1,2,3,4,5\n\n1,2,nan,4,5", "line 7: NaN is not a finite number"),
        ("x,y,z,yaw,pitch\n1,2,3,4", "line 2: there is no value for pitch"),
        ("x,y,z,yaw,pitch\n1,5,2,3,4,5", "line 2: this row has more cells"),
        ("x;y;z;yaw;pitch\n1.5;2;3;4;5\n1,234;2;3;4;5", "line 3: \"1,234\" is ambiguous"),
        ("x,y,z,yaw,pitch\n# note\n#N/A,2,3,4,5", "line 3: \"#N/A\" is not a number"),
        ("x,y,z,yaw,pitch\n", "no poses"),
    ] {
        let message = CameraPath::from_csv(text).unwrap_err().to_string();
        assert!(message.contains(expected), "{message:?} should hold {expected:?}");
    }
}

#[test]
fn a_tour_passes_through_its_stops_and_turns_the_short_way() {
    let stops = [(0.0, Pose::new(dvec3(0.0, 0.0, 0.0), 350.0, 0.0)), (2.0, Pose::new(dvec3(4.0, 0.0, 0.0), 10.0, 0.0))];
    let tour = CameraPath::through(&stops);
    assert_eq!((tour.frames.len(), tour.frames[0], tour.frames[60]), (61, stops[0], stops[1]));
    assert_eq!(tour.pose_at(1.0), Pose::new(dvec3(2.0, 0.0, 0.0), 360.0, 0.0));
}
