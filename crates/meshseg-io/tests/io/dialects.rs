//! Other ways in which programs write the same mesh.

use meshseg_io::{read_labels, read_text};

use crate::samples::*;

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn spacing_line_ends_and_marks_make_no_difference() {
    let (folder, poses) = (Folder::new(), pyramid(2.0));
    for (name, text) in
        [("a.OBJ", obj(&poses)), ("a.Off", off(&poses)), ("a.PLY", ascii_ply(&poses))]
    {
        for variant in [
            text.replace('\n', "\r\n"),
            text.replace('\n', "\r"),
            text.replace('\n', " \n\n\t"),
            text.replace(' ', " \t "),
            text.replace("0.5", "+.5").replace("-0.25", "-25E-2"),
            text.trim_end().into(),
            format!("\u{feff}{text}"),
            format!("{text}\0\n"),
        ] {
            assert_eq!(folder.read(name, &variant).unwrap(), poses, "{variant:?}");
        }
    }
    assert_eq!(folder.read("a.obj", utf16(&obj(&poses))).unwrap(), poses);
}

#[test]
fn obj_attributes_relative_indices_and_continued_lines() {
    let text =
        b"# caf\xe9 C:\\\nmtllib a.mtl\nf 4/1 3/1 2/1 1/1\nv 0 0 0 1\nv 1 0 0 .1 .2 .3\nvt 0 0\n\
        vn 0 0 1\nv 1 1 0#glued\nv 0 1 0\ng top\nv .5 -.25 2\nl 1 2\nf -5//1 -4//1 -1//1\n\
        f 2/1/1 3/1/1\\\r\n 5/1/1\nf 3 4 \\\n5 # comment\nf 4 1 5\n";
    assert_eq!(Folder::new().read("a.obj", text).unwrap(), pyramid(2.0));
}

#[test]
fn off_keywords_comments_and_colours() {
    let (folder, text) = (Folder::new(), off(&pyramid(2.0)));
    for start in
        ["", "OFF", "OFF ", "# made up\nCOFF # coloured\n\n", "STCNOFF\n", "NCOFF\n", "NCSTOFF\n"]
    {
        let variant = start.to_owned() + &text["OFF\n".len()..].replace('\n', " 255 0 0.5 # red\n");
        assert_eq!(folder.read("a.off", variant).unwrap(), pyramid(2.0), "{start}");
    }
}

#[test]
fn off_line_breaks_matter_only_for_face_colours() {
    let folder = Folder::new();
    let square = folder.read("a.obj", "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3\nf 1 3 4\n");
    let square = square.unwrap();
    for text in [
        "OFF\n4 2 0\n0 0 0  1 0 0\n1 1 0  0 1 0\n3 0 1 2\n3 0 2 3\n",
        "OFF 4 2 5 0 0 0 1 0 0 1 1 0 0 1 0 3 0 1 2 255 0 0\n3 0 2 3 7\n",
        "OFF\n4\n2\n0\n0 0\n0 1 # x\n0 0 1 1 0 0 1\n0\n3\n0 1 2\n3 0\n2 3\n",
        "NOFF\n4 2 0\n0 0 0\n0 0 1\n1 0 0\n0 0 1\n1 1 0\n0 0 1\n0 1 0\n0 0 1\n3 0 1 2\n3 0 2 3\n",
        "COFF\n4 2 0\n0 0 0 9 9 9 9 1 0 0 9 9 9 9\n1 1 0 9 9 9 9 0 1 0 9 9 9 9\n3 0 1 2\n3 0 2 3\n",
    ] {
        assert_eq!(folder.read("a.off", text).unwrap(), square, "{text}");
    }
    // Taking the missing value from the next line would leave the valid triangle 2 1 0.
    let short_row = "OFF\n4 1 0\n0 0 0\n1 0\n1 1 0\n0 1 0\n4 3 2 1 0\n";
    assert_fails(folder.read("a.off", short_row), &["line 4", "a coordinate"]);
}

#[test]
fn obj_face_outlines_are_faces() {
    let folder = Folder::new();
    folder.put("a.obj", "v 0 0 0\nv 1 0 0\nv 1 1 0\nvt .5 1\nf 1/1 2/1 3/1\nfo 3/1 2/1 1/1\n");
    let loaded = folder.load(&["a.obj"]).unwrap();
    assert_eq!(loaded.poses.polygons().corners(), [0, 1, 2, 2, 1, 0]);
    assert_eq!(shading(&loaded).uvs, Some(vec![[0.5, 1.0]; 6]));
}

#[test]
fn ply_with_faces_first_and_other_properties_in_between() {
    let header = |encoding: &str, line_end: &str| {
        let lines = [
            "ply",
            &format!("format {encoding} 1.0"),
            "Made by something",
            "element nothing 99999999999",
            "element face 1",
            "property uchar flag",
            "property list uchar ushort vertex_index",
            "element edge 1",
            "property list uchar uchar ends",
            "element vertex 3",
            "property char z",
            "property list uchar uchar tags(1)",
            "property uchar x",
            "property uchar y",
            "end_header",
            "",
        ];
        lines.join(line_end).into_bytes()
    };
    let text = b"10 3 2 1 0\n2 0 1\n-1 0 2 3\n4 1 9 5 6\n7 0 8 9\n";
    // The first byte is a line feed.
    let binary = [10, 3, 0, 2, 0, 1, 0, 0, 2, 0, 1, 255, 0, 2, 3, 4, 1, 9, 5, 6, 7, 0, 8, 9];
    let folder = Folder::new();
    let expected = folder.read("a.obj", "v 2 3 -1\nv 5 6 4\nv 8 9 7\nf 3 2 1").unwrap();
    for line_end in ["\n", "\r\n", "\r"] {
        for (encoding, body) in [("ascii", &text[..]), ("binary_big_endian", &binary)] {
            let bytes = [&header(encoding, line_end), body].concat();
            assert_eq!(folder.read("a.ply", bytes).unwrap(), expected, "{encoding} {line_end:?}");
        }
    }
}

#[test]
fn labels_as_numpy_and_windows_save_them() {
    let folder = Folder::new();
    let text = "# part\r\n3.000000000000000000e+00\r\n-1\r\n\r\n1.2e1";
    assert_eq!(read_labels(&folder.put("a.txt", utf16(text))).unwrap(), [3, -1, 12]);
    assert_eq!(
        read_labels(&folder.put("a.npy", npy(">f4", false, &[2, 1], &[3., 0.]))).unwrap(),
        [3, 0]
    );
    assert_eq!(read_text(&folder.put("a.json", "\u{feff}{}")).unwrap(), "{}");

    assert_fails(read_labels(&folder.put("b.seg", "1\n2.5\n")), &["b.seg, line 2", "`2.5`"]);
    assert_fails(read_labels(&folder.put("b.seg", "0 7\n1 7\n")), &["line 1", "one label"]);
    assert_fails(
        read_labels(&folder.put("b.npy", npy("<i4", false, &[2, 2], &[0.; 4]))),
        &["[2, 2]"],
    );
}
