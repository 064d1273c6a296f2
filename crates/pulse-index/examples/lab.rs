#![allow(warnings, clippy::all)]
use pulse_index::*;
use pulse_store::*;
use serde_json::{Value, json};
use std::{path::*, time::Instant};
#[global_allocator]
static A: mimalloc::MiMalloc = mimalloc::MiMalloc;
fn main() {
    let a: Vec<String> = std::env::args().collect();
    let env = Environment::from_process("lab");
    match a[1].as_str() {
        "index" | "rebuild" => {
            let repositories = a[3..]
                .iter()
                .map(|p| Repository {
                    name: RepoName::suggest(Path::new(p).file_name().unwrap().to_str().unwrap()),
                    root: p.into(),
                    worktrees: vec![],
                })
                .collect();
            let t = Instant::now();
            let o = update(
                &env,
                Path::new(&a[2]),
                &Sources { repositories, ..Default::default() },
                &UpdateOptions { rebuild: a[1] == "rebuild", ..Default::default() },
                &|_| {},
            )
            .unwrap();
            if let Outcome::Done(r) = o {
                println!("{} {:?}", serde_json::to_string(&r).unwrap(), t.elapsed());
            }
        }
        "parse" => {
            use rayon::prelude::*;
            let root = Path::new(&a[2]);
            let files = indexable_files(&env, &Sources::default(), root);
            let t = Instant::now();
            let n: usize = files
                .par_iter()
                .map(|f| {
                    pulse_syntax::decode(&std::fs::read(f.under(root)).unwrap())
                        .map_or(0, |t| pulse_syntax::chunk(f.as_str(), &t).len())
                })
                .sum();
            println!("{n} {:?}", t.elapsed());
        }
        "search" => {
            let text = if a[3] == "-" {
                std::io::read_to_string(std::io::stdin()).unwrap()
            } else {
                a[3].clone()
            };
            let t = Instant::now();
            let index = Index::open(Path::new(&a[2])).unwrap().unwrap();
            let t1 = t.elapsed();
            let q = Query::new(&text, &[]);
            let t2 = t.elapsed();
            let m = index.search(&q, &SearchOptions::default()).unwrap();
            let t3 = t.elapsed();
            for m in m {
                println!(
                    "{:.2} {} {:?} {}-{} {:?} {}",
                    m.score,
                    m.clears_bar,
                    m.passage.path.map(|p| p.to_string()),
                    m.focus.start,
                    m.focus.end,
                    m.title,
                    m.signals
                        .iter()
                        .map(|s| format!("{} {:.2}", s.signal, s.amount))
                        .collect::<Vec<_>>()
                        .join(", ")
                );
            }
            println!("open {t1:?} query {t2:?} search {t3:?}");
        }
        _ => {
            for line in std::io::stdin().lines() {
                let task: Value = serde_json::from_str(&line.unwrap()).unwrap();
                let corpus = task["corpus"].as_str().unwrap();
                let index = Index::open(&Path::new(&a[2]).join(a.get(3).map_or(corpus, |s| s)))
                    .unwrap()
                    .unwrap();
                let q = Query::new(task["query"].as_str().unwrap(), &[]);
                let current_repo = RepoName::new(task["stand"].as_str().unwrap_or(corpus)).ok();
                if a[1] == "dump" {
                    println!(
                        "{}",
                        json!({"task": task, "d": index.dump(&q, &SearchOptions { limit: 32, ..Default::default() })})
                    );
                    continue;
                }
                let m = index
                    .search(
                        &q,
                        &SearchOptions { one_per_file: true, current_repo, ..Default::default() },
                    )
                    .unwrap();
                let name = |m: &Match| {
                    let p = m.passage.path.as_ref().unwrap();
                    let r = m.passage.repo.as_ref().unwrap();
                    if r.as_str() == corpus || a.get(3).is_none() {
                        p.to_string()
                    } else {
                        format!("{r}:{p}")
                    }
                };
                println!(
                    "{}",
                    json!({"id": task["id"], "query": task["query"], "files": m.iter().map(name).collect::<Vec<_>>(), "bar": m.iter().map(|m| m.clears_bar).collect::<Vec<_>>()})
                );
            }
        }
    }
}
