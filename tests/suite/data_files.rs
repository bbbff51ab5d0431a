//! The files that `scangen run` reads and writes.

mod needs_lavapipe {
    use crate::support::{Folder, SUM, scangen};

    const FLOATS: &str = "scan inclusive sum over f32 workgroup 1";
    const PAIRS: &str = "scan inclusive sum over vec2<f32> workgroup 1";
    const POINTS: &str = "scan inclusive sum over vec3<i32> workgroup 1";

    #[test]
    fn text_as_people_save_it() {
        let utf16: Vec<u8> = "\u{feff}1 2\r\n3 4.5\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        let texts = [
            "1 2\n3 4.5",
            "\u{feff}1,2\r\n3,4.5\r\n",
            "1 2\r3 4.5\r",
            "\n  1\t2 \n\n3 ; 4.5;\n;;\n",
            "# größe, höhe\n\"1\", \"2\" // first\n+3e0, 4.50\n",
        ];
        for input in texts.map(Vec::from).into_iter().chain([utf16]) {
            assert_eq!(scangen(&["run", "-e", PAIRS]).input(input).succeeds(), "1 2\n4 6.5\n");
        }
        for input in ["1,2,3", "1 2 3\n", "1.0\n2.000e+00\n0x3\n"] {
            assert_eq!(scangen(&["run", "-e", SUM]).input(input).succeeds(), "1\n3\n6\n");
        }
    }

    #[test]
    fn floats_have_the_fewest_digits_that_read_back() {
        let output =
            scangen(&["run", "-e", "scan inclusive max over f32"]).input("1e-40 0.1 16777216 3.4e38 inf").succeeds();
        assert_eq!(output, "1e-40\n0.1\n16777216\n3.4e38\ninf\n");
    }

    #[test]
    fn bad_text_names_the_line_and_the_cause() {
        for (statement, input, cause) in [
            (SUM, "1\n\nx\n", "line 3: `x` isn't a number"),
            (SUM, "1\r\n-1\r\n", "line 2: `-1` is out of range for `u32`"),
            (SUM, "4294967296", "out of range"),
            (SUM, "1.5", "isn't a whole number"),
            (SUM, "1.000\n2.000", "thousands separator"),
            (SUM, "1,,3", "a value is missing"),
            (SUM, "1,000,000", "thousands separator"),
            (SUM, "1\n#N/A\n3\n", "line 2: `#N/A` isn't a number"),
            (FLOATS, "1,5 2,5 NaN", "decimal comma"),
            (PAIRS, "1\t\t3\n", "a cell is empty"),
            (PAIRS, "1,2\n,\n3,4\n", "line 2"),
            (SUM, "count\n", "line 1: `count` isn't a number"),
            (SUM, "count\nN/A\n1\n", "line 2: `N/A` isn't a number"),
            (SUM, "#N/A\n1\n", "line 1"),
            (SUM, "$5\n1\n", "line 1"),
            (SUM, "1\n\"2\n3\n", "line 2: a quotation mark isn't closed"),
            (SUM, "1,000;2,000", "thousands separator"),
            (PAIRS, ",0\n0,2.5\n1,3.5\n", "`index=False`"),
            (PAIRS, "x 1\n2 3\n", "line 1: `x` isn't a number"),
            (PAIRS, "x,y\n,\n2,3\n", "line 2: a value is missing"),
            (PAIRS, ",x\n0,2.5\n1,3.5\n", "`index=False`"),
            (FLOATS, "1e50", "out of range for `f32`"),
            (FLOATS, "1,5\n2,5\n", "decimal comma"),
            (FLOATS, "1,5 2,5", "decimal comma"),
            (PAIRS, "1.000;2,5\n", "thousands separator"),
            (PAIRS, "1 000,5;2\n", "thousands separator"),
            (PAIRS, "\"1,5\",\"2,5\"\n", "decimal comma"),
            (PAIRS, "1,5\t2,5\r\n", "decimal comma"),
            (PAIRS, "1,\"\"\n", "a cell is empty"),
            (PAIRS, "1 2\n3\n", "line 2: `vec2<f32>` needs 2 on each line, but this line has 1"),
            (PAIRS, "1 2 3 4", "has 4"),
        ] {
            scangen(&["run", "-e", statement]).input(input).fails(1, cause);
        }
    }

    fn npy(descr: &str, fortran: &str, shape: &str, data: &[u8]) -> Vec<u8> {
        let header =
            format!("{:117}\n", format!("{{'descr': '{descr}', 'fortran_order': {fortran}, 'shape': {shape}, }}"));
        [b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes(), data].concat()
    }

    #[test]
    fn npy_and_bin_files() {
        let folder = Folder::new();
        let (rows, columns) = ([1, 2, 3, 4, 5, -6], [1, 4, 2, 5, 3, -6]);
        folder.write("c.npy", npy("<i4", "False", "(2, 3)", &rows.map(i32::to_le_bytes).concat()));
        folder.write("f.npy", npy(">i4", "True", "(2, 3)", &columns.map(i32::to_be_bytes).concat()));
        folder.write("padded.bin", [1, 2, 3, 99, 4, 5, -6, 99].map(i32::to_le_bytes).concat());
        for input in ["c.npy", "f.npy", "padded.bin"] {
            assert_eq!(folder.scangen(&["run", "-e", POINTS, "--input", input]).succeeds(), "1 2 3\n5 7 -3\n");
        }
        folder.scangen(&["run", "-e", POINTS, "--input", "c.npy", "-o", "out.npy"]).succeeds();
        let written = folder.bytes("out.npy");
        let file = npyz::NpyFile::new(&written[..]).unwrap();
        assert_eq!(file.shape(), [2, 3]);
        assert_eq!(file.into_vec::<i32>().unwrap(), [1, 2, 3, 5, 7, -3]);
    }

    #[test]
    fn arrays_may_have_rows_and_records() {
        let folder = Folder::new();
        folder.write("grid.npy", npy("<u4", "True", "(2, 3)", &[1, 4, 2, 5, 3, 6].map(u32::to_le_bytes).concat()));
        let run = |program: &str, files: &[&str]| folder.scangen(&[&["run", "-e", program], files].concat());
        run(&format!("{SUM} rows"), &["--input", "grid.npy", "-o", "sums.npy"]).succeeds();
        assert_eq!(npyz::NpyFile::new(&folder.bytes("sums.npy")[..]).unwrap().shape(), [2, 3]);
        assert_eq!(run("reduce sum over u32 rows", &["--input", "sums.npy"]).succeeds(), "10\n28\n");
        run(SUM, &["--input", "grid.npy"]).fails(1, "needs (n,)");

        let pairs = "struct P { a: f16, b: i64 } fn add(p: P, q: P) -> P { return P(p.a + q.a, p.b + q.b); }
            operator add identity P() scan inclusive add over P workgroup 1";
        run(pairs, &["-o", "pairs.npy"]).input("0.1 9007199254740993\n0.4 -1").succeeds();
        assert_eq!(run(pairs, &["--input", "pairs.npy"]).succeeds(), "0.1 9007199254740993\n0.6 18014398509481985\n");
    }

    #[test]
    fn other_buffers_must_fit_the_input() {
        let folder = Folder::new();
        folder.write("flags.txt", "1 0");
        let run = |clause: &str, more: &[&str]| {
            folder.scangen(&[&["run", "-e", &format!("{SUM} {clause}")], more].concat()).input("1 2 3")
        };
        run("segmented", &["--flags", "flags.txt"]).fails(1, "has 2 elements, but must have 3");
        run("segmented", &[]).fails(2, "needs --flags");
        run("", &["--flags", "flags.txt"]).fails(2, "only for a kernel with `segmented`");
        run("rows", &[]).fails(2, "needs --width");
        run("rows", &["--width", "2"]).fails(1, "whole number of rows");
    }

    #[test]
    fn binary_files_that_dont_fit_are_refused() {
        let folder = Folder::new();
        for (name, contents, cause) in [
            ("wide.npy", npy("<i8", "False", "(1, 3)", &[0; 24]), "astype('i4')"),
            ("flat.npy", npy("<i4", "False", "(6,)", &[0; 24]), "needs (n, 3)"),
            ("cut.npy", npy("<i4", "False", "(2, 3)", &[0; 20]), "the file has 20"),
            ("huge.npy", npy("<i4", "False", "(99999999999999, 3)", &[]), "the file has 0"),
            ("text.npy", b"1 2 3".to_vec(), "not a valid .npy file"),
            ("odd.bin", vec![0; 24], "which take 16 each"),
        ] {
            folder.write(name, contents);
            assert!(folder.scangen(&["run", "-e", POINTS, "--input", name]).fails(1, cause).contains(name));
        }
    }
}
