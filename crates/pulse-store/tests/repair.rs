//! A damaged state database is set aside, and what still reads is recovered.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

use std::fs;
use std::time::Duration;

use pulse_base::{Code, Environment};
use pulse_store::{Home, State};
use tempfile::TempDir;

const ROWS: u32 = 2_000;
const PAGE: usize = 4_096;

fn home_with_rows() -> (TempDir, Home) {
    let folder = tempfile::tempdir().unwrap();
    let env =
        Environment::new([("PULSE_HOME", folder.path().join("a #1?"))], folder.path(), "pulse");
    let home = Home::locate(&env).unwrap();
    let state = home.state().unwrap();
    let insert = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?1)
        INSERT INTO activity (project, repo, at, kind, source, subject, checkout)
        SELECT 'shop', 'api', i, 'command_ok', 'shell', 'make target-' || i, '' FROM n";
    state.write(|transaction| transaction.execute(insert, [ROWS])).unwrap();
    state.checkpoint().unwrap();
    (folder, home)
}

/// Damages the file, repairs it, and counts the rows that are right.
fn rows_left_after(damage: impl FnOnce(&mut Vec<u8>)) -> u32 {
    let (_folder, home) = home_with_rows();
    let mut bytes = fs::read(home.state_file()).unwrap();
    damage(&mut bytes);
    fs::write(home.state_file(), &bytes).unwrap();
    let hint = home.state_damage().unwrap().unwrap().hint.unwrap();
    assert!(hint.contains("doctor --repair"), "{hint}");

    let repair = home.repair_state().unwrap().unwrap();

    assert_eq!(fs::read(repair.set_aside).unwrap(), bytes);
    assert!(home.repair_state().unwrap().is_none());
    let count = "SELECT count(*) FROM activity WHERE subject = 'make target-' || at";
    let rows =
        home.state().unwrap().read(|sound| sound.query_row(count, [], |row| row.get(0))).unwrap();
    assert_eq!(repair.recovered_rows, rows as usize);
    rows
}

#[test]
fn the_rows_on_both_sides_of_a_damaged_page_are_recovered() {
    let rows = rows_left_after(|bytes| {
        let middle = bytes.windows(16).position(|text| text == b"make target-1000").unwrap();
        bytes[middle / PAGE * PAGE..][..PAGE].fill(0xff);
    });
    assert!((ROWS - 120..ROWS).contains(&rows), "{rows}");
}

#[test]
fn a_truncated_file_gives_up_its_first_rows() {
    let rows = rows_left_after(|bytes| bytes.truncate(bytes.len() * 3 / 4));
    assert!((ROWS / 2..ROWS).contains(&rows), "{rows}");
}

#[test]
fn a_file_that_is_no_database_is_replaced_by_an_empty_one() {
    assert_eq!(rows_left_after(|bytes| bytes.fill(b'x')), 0);
}

#[test]
fn a_held_database_is_busy_for_writers_and_open_to_readers() {
    let (_folder, home) = home_with_rows();
    let holder = home.state().unwrap();
    holder.connection().execute_batch("BEGIN EXCLUSIVE").unwrap();

    let state = State::open_within(&home, Duration::ZERO).unwrap();

    let count = "SELECT count(*) FROM activity";
    assert_eq!(state.read(|reader| reader.query_row(count, [], |row| row.get(0))), Ok(ROWS));
    assert_eq!(state.write(|_| Ok(())).unwrap_err().code, Code::Busy);
}
