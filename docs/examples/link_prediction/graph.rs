//! A knowledge graph, read from three files of tab-separated triples.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

/// A fact, by the numbers of its entities and its relation.
#[derive(Clone, Copy)]
pub struct Triple {
    pub head: usize,
    pub relation: usize,
    pub tail: usize,
}

/// Each fact is there twice: as given, and reversed under a relation of its own.
pub struct Graph {
    pub entities: usize,
    pub relations: usize,
    pub train: Vec<Triple>,
    pub valid: Vec<Triple>,
    pub test: Vec<Triple>,
    tails: HashMap<(usize, usize), BTreeSet<usize>>,
}

impl Graph {
    pub fn read(folder: &Path) -> Result<Self> {
        let read = |name| {
            let path = folder.join(name);
            read_facts(&path).with_context(|| format!("cannot read {}", path.display()))
        };
        let splits = [read("train.txt")?, read("valid.txt")?, read("test.txt")?];
        let facts = || splits.iter().flatten();
        let entities = number(facts().flat_map(|[head, _, tail]| [head, tail]));
        let relations = number(facts().map(|[_, relation, _]| relation));

        let both_ways = |[head, relation, tail]: &[String; 3]| {
            let (head, relation, tail) = (entities[head], relations[relation], entities[tail]);
            let reversed = Triple { head: tail, relation: relation + relations.len(), tail: head };
            [Triple { head, relation, tail }, reversed]
        };
        let [train, valid, test] =
            splits.each_ref().map(|split| split.iter().flat_map(both_ways).collect::<Vec<_>>());
        let mut tails: HashMap<_, BTreeSet<_>> = HashMap::new();
        for fact in [&train, &valid, &test].into_iter().flatten() {
            tails.entry((fact.head, fact.relation)).or_default().insert(fact.tail);
        }
        Ok(Self {
            entities: entities.len(),
            relations: 2 * relations.len(),
            train,
            valid,
            test,
            tails,
        })
    }

    /// The rank of a fact's tail among the entities that are not known to be true tails too.
    /// Ties and NaN count against it.
    pub fn filtered_rank(&self, fact: Triple, scores: &[f32]) -> usize {
        let known = &self.tails[&(fact.head, fact.relation)];
        let is_beaten = |entity: usize| scores[entity] < scores[fact.tail];
        1 + (0..self.entities)
            .filter(|entity| !known.contains(entity) && !is_beaten(*entity))
            .count()
    }
}

/// Numbers the names in their sorted order.
fn number<'a>(names: impl Iterator<Item = &'a String>) -> HashMap<&'a String, usize> {
    names.collect::<BTreeSet<_>>().into_iter().zip(0..).collect()
}

const HEADERS: [[&str; 3]; 2] = [["head", "relation", "tail"], ["subject", "predicate", "object"]];

fn read_facts(path: &Path) -> Result<Vec<[String; 3]>> {
    let bytes = fs::read(path)?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!is_malformed, "it is not UTF-8; save it in that encoding");

    let mut facts = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        let fields = line.split('\t').map(|field| field.trim().trim_matches('"'));
        let fields: Vec<&str> = fields.filter(|field| !field.is_empty()).collect();
        let is_header =
            |names: &[&str; 3]| fields.iter().map(|field| field.to_lowercase()).eq(*names);
        match fields[..] {
            [] => {}
            _ if HEADERS.iter().any(is_header) => {}
            [head, relation, tail] => facts.push([head, relation, tail].map(String::from)),
            _ => bail!(
                "line {number} is not a head, a relation and a tail separated by tabs: {line:.80}"
            ),
        }
    }
    ensure!(!facts.is_empty(), "it holds no triples");
    Ok(facts)
}
