//! The link-prediction example, on a graph small enough to learn in seconds.

#[path = "../../docs/examples/link_prediction/graph.rs"]
mod graph;
#[path = "../../docs/examples/link_prediction/model.rs"]
mod model;

use std::fs;

use anyhow::Result;
use burn::tensor::DType;
use indicatif::ProgressBar;

use crate::devices::Runtime;
use crate::site::Site;
use crate::{Tests, add};
use graph::Graph;
use model::{ComplEx, Training};

pub fn add(tests: &mut Tests) {
    if tests.site.dtype == DType::F32 {
        add!(tests, an_asymmetric_relation_is_learnt);
        if tests.site.runtime == Runtime::Flex {
            add!(tests, files_as_people_save_them, ranks_are_filtered_and_ties_count_against);
        }
    }
}

fn read(train: &[u8], held_out: &[u8]) -> Result<Graph> {
    let folder = tempfile::tempdir()?;
    for (name, bytes) in [("train.txt", train), ("valid.txt", held_out), ("test.txt", held_out)] {
        fs::write(folder.path().join(name), bytes)?;
    }
    Graph::read(folder.path())
}

/// Each of six groups of four points at the next, which no real bilinear-diagonal model can fit.
fn an_asymmetric_relation_is_learnt(site: &Site) {
    let mut files = [String::new(), String::new()];
    for (head, member) in (0..24).flat_map(|head| (0..4).map(move |member| (head, member))) {
        let tail = (head / 4 + 1) % 6 * 4 + member;
        files[usize::from(head % 4 == 0 && member == 0)] += &format!("{head}\tbefore\t{tail}\n");
    }
    let graph = read(files[0].as_bytes(), files[1].as_bytes()).unwrap();
    let training = Training { rank: 32.try_into().unwrap(), epochs: 40, seed: 0 };
    let mut losses = Vec::new();
    let model = ComplEx::fit(&graph, &training, &site.device, &ProgressBar::hidden(), |_, loss| {
        losses.push(loss)
    });
    // Guessing gives a loss of ln 24, and a rank of about 0.17.
    assert!((losses[0] - 24f32.ln()).abs() < 0.05 && losses[39] < 2.0, "{losses:?}");
    let (valid, test) =
        (model.filtered_mrr(&graph, &graph.valid), model.filtered_mrr(&graph, &graph.test));
    assert!(valid == test && test > 0.7, "{valid} {test}");
}

fn files_as_people_save_them(_: &Site) {
    let clean = "é\tr\tb\nb\ts\tc\n";
    let facts = |bytes: &[u8]| -> Result<Vec<_>> {
        let graph = read(bytes, clean.as_bytes())?;
        Ok(graph.train.iter().map(|fact| (fact.head, fact.relation, fact.tail)).collect())
    };
    let expected = [(2, 0, 0), (0, 2, 2), (0, 1, 1), (1, 3, 0)];
    let utf_16: Vec<u8> =
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(facts(&utf_16).unwrap(), expected);
    for text in [
        clean,
        "\u{feff}é\tr\tb\r\n\r\nb\ts\tc",
        "Head\tRelation\tTail\n\"é\"\tr\tb \t\nb\ts\tc\n\t\t\n",
    ] {
        assert_eq!(facts(text.as_bytes()).unwrap(), expected, "{text:?}");
    }
    let refusals: [(&[u8], _); 3] =
        [(b"a\tr\tb\na,r,b", "line 2"), (b"\xe9\tr\tb", "UTF-8"), (b"", "no triples")];
    for (bytes, cause) in refusals {
        let message = format!("{:#}", facts(bytes).unwrap_err());
        assert!(message.contains("train.txt") && message.contains(cause), "{message}");
    }
}

fn ranks_are_filtered_and_ties_count_against(_: &Site) {
    let graph = read(b"a\tr\tb\nd\tr\te\n", b"a\tr\tc\n").unwrap();
    let rank = |scores: [f32; 5]| graph.filtered_rank(graph.test[0], &scores);
    assert_eq!(rank([0.0, 9.0, 5.0, 1.0, 2.0]), 1);
    assert_eq!(rank([5.0, 9.0, 5.0, 6.0, 2.0]), 3);
    assert_eq!(rank([0.0, 0.0, f32::NAN, 0.0, 0.0]), 4);
}
